"""The local models. Each loads when it is first asked for a score."""
