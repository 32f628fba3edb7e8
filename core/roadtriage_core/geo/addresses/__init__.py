"""From positions to addresses and back, on a city's own streets."""
