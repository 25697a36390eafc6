"""Rules about input that cannot be read, or that the API server rejects."""
