"""The figures seat: it reads quantities, finds the cells that a claim is about, and does the sum."""
