"""Putting the page together."""

import hashlib
import re
from base64 import b64encode
from importlib.metadata import version
from importlib.resources import files

import jinja2
import orjson
from markupsafe import Markup

from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import PropertyGraph
from graphkit.report import OPENING, networks, overview, posts, queue
from graphkit.report.excerpts import short
from graphkit.report.samples import Samples
from graphkit.report.timeline import timeline
from graphkit.version import VERSION

_LIBRARIES = ("graphology-0.26.0", "sigma-3.0.3")
_BUNDLED = "events"  # Both have it inside them.
_SCRIPTS = ("elements", "veils", "posts", "queue", "overview", "labels", "drawing", "networks", "communities", "start")
_STYLES = ("page", "overview", "posts", "networks")
_MEASURED_WITH = ("polars", "igraph")
_MOST_INPUTS = 200
_ROOM = 9_000_000  # Bytes of data. The scripts and the markup take less than the other megabyte of ten.
_QUEUE_SHARE = 0.75  # Of what the networks leave. The rest is for the posts behind their nodes.
# A browser's developer tools would ask for the file that it names.
_SOURCE_MAP = re.compile(r"^//# sourceMappingURL=.*", re.MULTILINE)


def report_bytes(graph: PropertyGraph) -> bytes:
    """The whole of report.html. It opens with `OPENING`, and the same record always gives the same bytes."""
    samples = Samples(graph)
    drawn = [networks.network(graph, kind, samples) for kind in networks.kinds(graph)]
    room = _ROOM - len(posts.encoded(drawn))
    rows = queue.review_queue(graph, int(room * _QUEUE_SHARE))
    data = {
        "tasks": posts.tasks(graph),
        "harms": posts.harms(graph),
        "networks": drawn,
        "queue": [*map(orjson.Fragment, rows.rows)],
        "samples": [*map(orjson.Fragment, samples.encoded(rows.numbers, int(room * (1 - _QUEUE_SHARE))))],
    }
    scripts = _scripts()
    style = "\n".join(_read(f"styles/{name}.css") for name in _STYLES)
    page = _template().render(
        policy=_policy(scripts, style),
        scripts=[*map(Markup, scripts)],
        style=Markup(style),
        data=Markup(posts.encoded(data).decode()),
        totals=overview.totals(graph),
        tasks=overview.task_totals(graph),
        harms=data["harms"],
        extents=rows.extents,
        timeline=timeline(graph),
        threatened=overview.most_threatened(graph),
        writers=overview.most_flagged(graph),
        networks=drawn,
        inputs=graph.imports.head(_MOST_INPUTS).to_dicts(),
        input_count=graph.imports.height,
        versions={"graphkit": VERSION} | {name: version(name) for name in _MEASURED_WITH},
        licences={name: _read(f"vendor/{name}.txt") for name in (*_LIBRARIES, _BUNDLED)},
        options=ViewOptions(),
        limits={
            "characters": posts.LONGEST,
            "copies": queue.MOST_COPIES,
            "nodes": networks.MOST_NODES,
            "node_posts": networks.NODE_POSTS,
            "tie_posts": networks.TIE_POSTS,
        },
    )
    return OPENING + page.encode()


def _read(path: str) -> str:
    return files(__package__).joinpath(path).read_text("utf-8")


def _scripts() -> list[str]:
    libraries = "\n".join(_SOURCE_MAP.sub("", _read(f"vendor/{name}.min.js")) for name in _LIBRARIES)
    own = "\n".join(_read(f"scripts/{name}.js") for name in _SCRIPTS)
    # sigma.js starts WebGL as it loads, which takes a while, and throws where there is none.
    return [f"function loadLibraries() {{\n{libraries}\n}}", f'"use strict";\n{own}']


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"short": short, "number": "{:,}".format, "counted": _counted}
    environment.filters["day"] = "{0.day} {0:%b %Y}".format
    return environment.get_template("page.html")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _policy(scripts: list[str], style: str) -> str:
    """The browser may run these scripts and this style, and may load nothing. `data:` is for the empty icon."""

    def digest(text: str) -> str:
        return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    return (
        f"default-src 'none'; script-src {' '.join(map(digest, scripts))}; style-src {digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
