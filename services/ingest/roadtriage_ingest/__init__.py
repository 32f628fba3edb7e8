"""Accepts, validates, locates and stores reports."""
