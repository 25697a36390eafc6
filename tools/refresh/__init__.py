"""Rebuilds the bundled tables from local checkouts: `python -m tools.refresh --help`."""
