"""Attacks on a scratch copy of a workspace, to measure its defences."""
