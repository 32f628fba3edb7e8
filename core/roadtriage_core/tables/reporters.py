"""What ingest writes about the people who report."""
