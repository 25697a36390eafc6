"""Chooses the targets that a request needs, and expands them in order."""
