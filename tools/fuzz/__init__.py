"""Feeds damaged projects to the whole linter, to find crashes and hangs."""
