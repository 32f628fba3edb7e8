"""Decides which reports show the same place, and which detections are the same defect."""
