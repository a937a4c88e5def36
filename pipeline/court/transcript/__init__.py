"""The words that report each move, and their watermark. They decide nothing."""
