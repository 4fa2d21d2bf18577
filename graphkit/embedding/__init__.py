"""Vectors for posts and accounts, and the nearest neighbours of each."""
