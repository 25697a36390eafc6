"""Compares nodevet's schema verdicts with those of a real Kubernetes API server."""
