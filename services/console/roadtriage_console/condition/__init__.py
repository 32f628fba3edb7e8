"""The condition of the streets, and the resurfacing that a budget buys."""
