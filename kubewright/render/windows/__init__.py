"""What Windows machines receive, and what the cluster runs for them."""
