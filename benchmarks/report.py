"""The figures of docs/report.md: `python -m benchmarks.report [PROJECT]`, on a quiet machine.

With no project, it scores PHEME first.
"""

import argparse
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.browser import chromium
from benchmarks.speed import PHEME
from graphkit import Project
from graphkit.detection.heads import HARMS
from graphkit.graph.catalogue import default_network
from graphkit.graph.projection import project
from graphkit.report.networks import kinds
from graphkit.report.page import report_bytes
from graphkit.store.record import Record
from graphkit.store.snapshot import snapshot

_RUNS = 3
# Each is timed until the next frame has been drawn.
_STEPS = {
    "open the queue": "location.hash = '#queue'",
    "search the queue": "filters.elements.search.value = 'kill'; filters.dispatchEvent(new Event('input'))",
    "draw the first network": "location.hash = '#networks'",
}
_PAINTED = "await new Promise((done) => setTimeout(() => requestAnimationFrame(() => setTimeout(done))))"


def make(folder: Path, page: Path) -> None:
    with closing(Record(folder, create=False)) as record:
        graph = project(snapshot(record))
    # `analyze` has built these for their own files by the time that it comes to the report.
    for name in (*HARMS, "accounts"):
        default_network(graph, name)
    start = time.process_time()
    for kind in kinds(graph):
        default_network(graph, kind.name)
    built = time.process_time()
    size = page.write_bytes(report_bytes(graph))
    print(f"build the other networks, of {graph.nodes['Post'].height:,} posts | {built - start:.1f} CPU-seconds")
    print(f"make the page | {time.process_time() - built:.1f} CPU-seconds")
    print(f"size | {size / 1e6:.2f} MB")


def visit(browser: Browser, page: Path) -> dict[str, float]:
    with closing(browser.new_page()) as tab:
        tab.goto(page.as_uri())
        tab.locator("body.ready").wait_for()
        times = {"usable after opening": tab.evaluate(f"async () => {{ {_PAINTED}; return performance.now() }}")}
        for name, act in _STEPS.items():
            times[name] = tab.evaluate(
                f"async () => {{ const at = performance.now(); {act}; {_PAINTED}; return performance.now() - at }}"
            )
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", nargs="?", type=Path)
    folder = parser.parse_args().project
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "report.html")
        if folder is None:
            with Project(folder := Path(scratch, "case")) as case:
                case.add(PHEME)
        make(folder, page)
        with chromium() as browser:
            runs = [visit(browser, page) for _ in range(_RUNS)]
    for name in runs[0]:
        print(f"{name} | {statistics.median(run[name] for run in runs) / 1000:.2f} s")


if __name__ == "__main__":
    main()
