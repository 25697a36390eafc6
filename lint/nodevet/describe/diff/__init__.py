"""What a change does to the nodes that are running."""
