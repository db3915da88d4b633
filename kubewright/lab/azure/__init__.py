"""A small, strict Azure Resource Manager."""
