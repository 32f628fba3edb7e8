"""Real photos through real servers while everything is broken in turn: `python -m tests.scale.faults`."""
