"""Shell, as bash reads it. Nothing here runs anything."""
