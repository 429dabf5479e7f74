"""Build a Snapshot, from a live cluster or from files."""
