"""What every service shares: settings, bus, inference, database, store, geometry and images."""
