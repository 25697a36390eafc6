"""User data: its wrappings, and the commands and files that its scripts amount to."""
