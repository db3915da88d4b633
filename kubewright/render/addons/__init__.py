"""The values and patches of the add-ons' charts."""
