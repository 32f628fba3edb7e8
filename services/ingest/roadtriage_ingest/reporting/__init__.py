"""Reports that people send, by whichever interface."""
