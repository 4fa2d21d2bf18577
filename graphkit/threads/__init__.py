"""Rumour detection over reply trees. Needs the `train` extra."""
