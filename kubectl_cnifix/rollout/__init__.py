"""Carry a Plan out: patch, watch, check again, roll back, undo."""
