"""Plans identities, certificates, sign-in and encryption."""
