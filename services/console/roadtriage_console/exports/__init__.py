"""Results as files: JSON lines, GeoJSON and CSV."""
