"""Finds the project and its files, and reads them safely."""
