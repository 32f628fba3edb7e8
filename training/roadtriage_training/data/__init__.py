"""Labelled photos: reading, splitting, sampling and augmenting."""
