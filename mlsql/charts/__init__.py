"""Altair charts. They take Arrow tables, and know no SQL."""
