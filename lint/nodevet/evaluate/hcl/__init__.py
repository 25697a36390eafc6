"""Terraform's expression language, evaluated over located values."""
