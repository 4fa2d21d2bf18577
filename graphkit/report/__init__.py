"""report.html: a project's findings as one page that works offline."""

OPENING = b"<!DOCTYPE html>\n<!-- graphkit report -->\n"
"""The bytes with which every report begins."""
