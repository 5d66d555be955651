"""Measures readings against known answers."""
