"""Tells people and systems what has become of reports and defects."""
