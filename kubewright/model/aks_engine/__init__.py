"""What becomes of aks-engine's fields that the schema does not hold, and the migration of old models."""
