"""Gathers the machine image and all that the mirror serves, before the lab is sealed."""
