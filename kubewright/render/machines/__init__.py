"""A Linux machine's configuration files."""
