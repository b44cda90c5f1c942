"""Shows and writes results: terminal tables, text formats and files."""
