"""What the senders of reports are told."""
