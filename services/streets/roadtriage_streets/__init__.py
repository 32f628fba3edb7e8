"""Knows the city: its streets, addresses and districts."""
