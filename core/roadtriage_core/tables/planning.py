"""What prioritise writes about work orders and the city's policy."""
