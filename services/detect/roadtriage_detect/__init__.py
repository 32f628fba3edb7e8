"""Finds damage in each photo."""
