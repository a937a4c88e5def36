"""What happens to verdicts afterwards: people's rulings, rechecks and replays."""
