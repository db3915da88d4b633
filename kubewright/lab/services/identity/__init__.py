"""Sign-in, tokens, keys and the CA of the endpoints."""
