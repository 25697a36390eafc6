"""Joins the stages into whole runs."""
