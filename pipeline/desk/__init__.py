"""What happens to verdicts afterwards: lists, the queue, people's rulings, rechecks and the server's jobs."""
