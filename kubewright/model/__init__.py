"""Reads and checks the API model."""
