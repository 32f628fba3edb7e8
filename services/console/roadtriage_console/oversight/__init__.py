"""What a road manager answers with: history, totals, waiting times and downloads."""
