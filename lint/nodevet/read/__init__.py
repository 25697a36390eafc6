"""Readers: text in, located values out. Each is imported only when an input needs it."""
