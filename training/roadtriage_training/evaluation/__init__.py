"""Measures an ONNX file on validation photos, through the code that serves it."""
