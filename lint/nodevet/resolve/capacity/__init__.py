"""What a pool can launch: its requirements, the instance types that meet them, and their room."""
