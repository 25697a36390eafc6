"""A team's own rules, written in CEL."""
