"""Rules about what happens when a node boots."""
