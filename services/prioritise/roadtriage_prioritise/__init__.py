"""Clusters the open defects and scores the clusters."""
