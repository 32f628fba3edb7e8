"""Reports that people send, by whichever interface, and what those people are told."""
