"""Reading and writing history files."""
