"""Small immutable types that every other package shares. Nothing here talks to a cluster."""
