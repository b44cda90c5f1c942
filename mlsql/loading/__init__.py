"""Loaders: turn the readers' tables into a dataset's base tables."""
