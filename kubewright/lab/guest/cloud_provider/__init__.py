"""Stand-ins for the cloud controller and node manager. They run in pods, on the standard library alone."""
