"""Compare a run's verdicts with labels."""
