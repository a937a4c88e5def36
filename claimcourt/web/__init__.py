"""The reviewers' desk: pages and a JSON API over the Python API."""
