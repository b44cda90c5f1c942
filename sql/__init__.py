"""The SQL library: every count and formula of mlsql."""
