"""What a person or a program gets back: rows, reasons, flags and measures."""
