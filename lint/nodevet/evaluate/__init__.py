"""Interprets Go templates, HCL and shell, without running anything."""
