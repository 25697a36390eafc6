"""Rules about pinned images, packages and releases."""
