"""Compares a plan with a running cluster, and decides what an update does."""
