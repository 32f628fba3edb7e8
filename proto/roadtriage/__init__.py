"""The generated protobuf messages."""
