"""What every stage shares: located text, located values and findings."""
