"""From a trained network to a version in a Triton model repository."""
