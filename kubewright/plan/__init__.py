"""Turns a model into a frozen plan: names, addresses, images, versions and flags."""
