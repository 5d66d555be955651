"""Trains the networks, with neither Ray nor MLflow imported."""
