"""Runs the rules over the node model."""
