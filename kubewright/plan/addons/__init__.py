"""Plans add-ons, and changes to the pods of the control plane."""
