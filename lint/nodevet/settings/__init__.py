"""`.nodevet.yaml`: reading it, and what it says about a path."""
