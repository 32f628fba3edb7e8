"""Plans the flight of a drone survey."""
