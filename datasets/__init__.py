"""Small samples made for this project."""
