"""The review queue, the decisions that empty it, and the training labels that they make."""
