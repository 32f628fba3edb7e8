"""Finding, exporting and erasing what is kept about people."""
