"""Turns a video and its track into reports."""
