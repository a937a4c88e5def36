"""Fitting the adapters, the judge and the gate from labelled claims."""
