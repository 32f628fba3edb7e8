"""From the files that a city has to layers."""
