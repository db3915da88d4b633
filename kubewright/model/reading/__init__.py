"""Reads a model from files and stack config into plain data."""
