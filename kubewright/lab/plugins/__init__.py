"""Stand-ins for the azure-native, tls and random plugins, which the real Pulumi engine starts."""
