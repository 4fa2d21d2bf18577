"""What the tests send to the workers."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from graphkit.cluster import tasks
from graphkit.detection.results import Assessment, Detection, Evidence, Target


def die_once(mark):
    """Kill the process that calls this first."""
    with suppress(FileExistsError):
        Path(mark).touch(exist_ok=False)
        os.kill(os.getpid(), signal.SIGKILL)


def die_while_reading(mark, name):
    """Make this worker die when it has half written the table of that name."""
    usual = tasks.write_table

    def write_table(table, path, aside):
        if path == aside / name:
            with tasks.private_file(path, aside) as file:
                file.write(b"PAR1")
                file.flush()
                die_once(mark)
        usual(table, path, aside)

    tasks.write_table = write_table


class Words:
    """Flags a word for each task. Its `log` folder gets a file of what each process did."""

    def __init__(self, log=None, fatal=None, version="words"):
        self.version, self.networks, self.thresholds = version, {}, {"threat": 0.5, "extremism": 0.5}
        self._log, self._fatal = log, fatal
        self._note("loaded")

    def _note(self, line):
        if self._log:
            with (self._log / f"{os.getpid()}.log").open("a") as file:
                file.write(f"{line}\n")

    def _assess(self, text, word):
        if (start := text.find(word)) < 0:
            return Assessment(len(text) / 1e6, False, "screened")
        evidence = Evidence("span", (text,), 0.9, ((0, len(text)),))
        return Assessment(0.9, True, "read", (evidence,), (Target(word, "addressee", (start, start + len(word))),))

    def detect(self, text):
        self._note(text)
        if text == self._fatal:
            die_once(self._log / "killed scoring")
        tasks = {"threat": self._assess(text, "burn"), "extremism": self._assess(text, "vermin")}
        return Detection(tasks, self.version)

    def detect_many(self, texts):
        return map(self.detect, texts)


def own_version():
    return Words(version=f"words-{os.getpid()}")


def scored_by(log):
    """Each process's lines, by its id."""
    return {int(path.stem): path.read_text().splitlines() for path in log.glob("*.log")}
