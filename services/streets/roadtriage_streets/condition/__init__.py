"""The condition of each street segment, estimated from the pictures of a survey."""
