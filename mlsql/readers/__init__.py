"""Readers: the only code that knows input formats. Each turns a source into a `Table` of Arrow batches."""
