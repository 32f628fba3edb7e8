"""What the console writes about its subscribers."""
