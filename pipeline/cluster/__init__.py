"""Hear claims and embed passages on Dask workers. Only the coordinator writes to the workspace, or signs."""
