"""Claims, questions and labels, as given in Python or read from files."""
