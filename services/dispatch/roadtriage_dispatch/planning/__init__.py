"""Plans the crews' days."""
