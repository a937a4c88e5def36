"""From a claim to a sealed verdict: claim files, models, the court, batches and evaluation."""
