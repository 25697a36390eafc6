"""Turns the fixes that rules offer into edits of files, and checks them before writing."""
