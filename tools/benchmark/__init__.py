"""Measures CPU time and memory beside a peer and a floor."""
