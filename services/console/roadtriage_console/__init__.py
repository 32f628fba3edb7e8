"""Reads what the other services wrote, and shows it to people and programs."""
