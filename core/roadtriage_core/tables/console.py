"""What the console writes about who may use it."""
