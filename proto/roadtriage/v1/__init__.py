"""Version 1 of the events and the gRPC API."""
