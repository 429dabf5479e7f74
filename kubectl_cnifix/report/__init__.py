"""Findings, plans and the matrix as text, JSON and YAML."""
