"""`make bench`. docs/speed.md has the method and the last figures."""
