"""Finds the road in each photo."""
