"""Tries real charts against a real API server."""
