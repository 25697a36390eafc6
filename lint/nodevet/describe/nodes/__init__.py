"""`nodevet nodes`: the node that each pool would boot."""
