"""The node that a pool or group would boot, as `nodevet nodes` shows it and policies read it."""
