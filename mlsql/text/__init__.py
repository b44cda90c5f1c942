"""Turns texts into terms."""
