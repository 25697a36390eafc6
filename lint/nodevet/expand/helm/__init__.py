"""Helm charts, rendered as their users install them."""
