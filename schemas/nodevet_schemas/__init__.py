"""JSON Schemas and fact tables. No logic."""
