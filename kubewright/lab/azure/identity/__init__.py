"""Applications, roles and Key Vault."""
