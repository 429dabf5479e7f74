"""Commands for contributors. None of this is installed."""
