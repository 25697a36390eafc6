"""One interpretation of a node's boot code, as effects: commands, files, units and settings."""
