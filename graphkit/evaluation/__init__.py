"""Labelled tables, splits and metrics."""
