"""The compatibility matrix: loading it, and judging versions against it."""
