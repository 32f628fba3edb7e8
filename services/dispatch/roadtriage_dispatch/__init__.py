"""Plans and records the crews' work."""
