"""What is installed on a node, and what is known to be wrong with it."""
