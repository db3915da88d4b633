"""A local Azure that boots what it is given. It judges the product, so it imports none of it."""
