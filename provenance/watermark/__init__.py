"""Marks that tell which seat wrote a text after it has left its record. docs/watermark.md specifies them."""
