"""Plans Windows pools."""
