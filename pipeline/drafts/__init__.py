"""Whole drafts and model answers: from their sentences to claims, and from verdicts back to places in them."""
