"""Checks of a model that its types cannot express and that need no plan."""
