"""From each kind of file to its text as a person reads it, and the places in that text."""
