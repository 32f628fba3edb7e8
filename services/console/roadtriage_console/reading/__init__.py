"""The read API: clusters, defects, reports, photos and what has changed."""
