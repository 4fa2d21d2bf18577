"""The bytes with which graphkit's files begin, and by which it knows them again."""

from pathlib import Path

from graphkit.report import OPENING as REPORT_OPENING

_XML = b'<?xml version="1.0" encoding="UTF-8"?>\n'
_PNG = b"\x89PNG\r\n\x1a\n"
_PNG_HEADER = 25  # Bytes after the signature. They hold the picture's size, and so differ from file to file.

GEXF_OPENING = (
    _XML + b'<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">\n'
    b"  <meta>\n    <creator>graphkit</creator>\n"
)
GRAPHML_OPENING = _XML + b'<!-- graphkit export -->\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
TURTLE_OPENING = b"# graphkit export\n"
SVG_OPENING = _XML + b"<!-- graphkit export -->\n<svg "
PNG_OPENING = _PNG + b"\0\0\0\x11tEXtSoftware\0graphkit"

RESULTS_OPENING = b'{\n  "graphkit_evaluation": '
EVALUATION_OPENING = b"<!DOCTYPE html>\n<!-- graphkit evaluate -->\n"

EXPORT_OPENINGS = (GEXF_OPENING, GRAPHML_OPENING, TURTLE_OPENING, SVG_OPENING, PNG_OPENING, REPORT_OPENING)
OPENINGS = (*EXPORT_OPENINGS, RESULTS_OPENING, EVALUATION_OPENING)


def opens_with(path: Path, *openings: bytes) -> bool:
    with path.open("rb") as file:
        start = file.read(max(map(len, openings)) + _PNG_HEADER)
    if start.startswith(_PNG):
        start = _PNG + start[len(_PNG) + _PNG_HEADER :]
    return start.startswith(openings)
