"""Writing cells that a spreadsheet program takes as they were meant."""
