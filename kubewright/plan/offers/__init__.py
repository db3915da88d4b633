"""What Azure offers a subscription, and whether a plan fits it."""
