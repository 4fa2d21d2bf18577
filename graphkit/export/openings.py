"""The bytes with which graphkit's files begin, and by which it knows them again."""

GEXF_OPENING = b"""<?xml version="1.0" encoding="UTF-8"?>
<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">
  <meta>
    <creator>graphkit</creator>
"""

RESULTS_OPENING = b'{\n  "graphkit_evaluation": '
EVALUATION_OPENING = b"<!DOCTYPE html>\n<!-- graphkit evaluate -->\n"

EXPORT_OPENINGS = (GEXF_OPENING,)
OPENINGS = (*EXPORT_OPENINGS, RESULTS_OPENING, EVALUATION_OPENING)
