"""A confidence as a person is shown it."""


def percent(confidence: float) -> str:
    """Never rounded up to 100%, which would read as a promise."""
    return f"{min(confidence, 0.99):.0%}"
