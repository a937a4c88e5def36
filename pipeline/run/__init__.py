"""A batch of claims: set-up, scope, scheduling, each claim's road, and sealing."""
