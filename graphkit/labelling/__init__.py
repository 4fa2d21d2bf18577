"""Labelling a corpus from a few seeds, and the statistics that check it."""
