"""Documents: how they are read, cut into passages, stored and indexed."""
