"""Generated projects with planted faults, and what a plain `--fix` may do to them."""
