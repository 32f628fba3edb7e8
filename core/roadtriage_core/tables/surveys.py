"""What ingest writes about surveys."""
