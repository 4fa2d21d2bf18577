"""The report in headless Chromium, made from posts whose every field is hostile."""

import os
import re
import shutil
from dataclasses import replace
from itertools import combinations

import polars as pl
import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, chromium
from graphkit.report.page import report_bytes
from tests.graph.corpora import DAY, graph_of, post

ATTACKS = [
    "</script><script>window.ran=1</script>",
    "<img src=x onerror=window.ran=1>",
    "\"'><svg onload=window.ran=1>",
    "<!--<script>{{7*7}}\u2028",
    "<style>@import 'x.css'</style>",
    "__proto__",
]
POSTS = [
    post(1, "vic", "Good morning, slur", 0),
    post(2, "ann", "😀😀 I will kill you", 60, reply_to="1"),
    post(3, "bob", "😀😀 I will kill you", 70, reply_to="1"),
    post(4, "bob", "vermin everywhere", DAY),
    post(5, "long", "waffle " * 28_000 + "kill them " + "w" * 3_990, DAY),
    *(post(f"r{key}", f"gossip{key}", f"reportedly story {key}", 2 * DAY, reply_to="1") for key in range(55)),
    *(
        post(text, text, f"kill you {text}", 3 * DAY, reply_to=ATTACKS[place - 1], hashtags=(text, "slur"))
        for place, text in enumerate(ATTACKS)
    ),
]
NO_WEBGL = "HTMLCanvasElement.prototype.getContext = () => null"
LEGIBLE = """(word) => {
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    let count = 0;
    while (walker.nextNode()) {
        let part = walker.currentNode.parentElement;
        if (!walker.currentNode.data.includes(word) || !part.checkVisibility()) continue;
        while (part && !getComputedStyle(part).filter.startsWith("blur")) part = part.parentElement;
        count += !part;
    }
    return count;
}"""


class Tab:
    """An open report, with every request that it made and every error or refusal that the browser logged."""

    def __init__(self, browser, path, setup=""):
        self.page, self.requests, self.errors = browser.new_page(), [], []
        self.page.set_default_timeout(120_000)
        self.page.add_init_script(setup)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", self.errors.append)
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.goto(path.as_uri())

    def open(self, part, choice=None):
        self.page.locator(f"nav [href='#{part}']").dispatch_event("click")
        section = self.page.locator(f"#{part}")
        section.wait_for()
        if choice:
            section.get_by_label(choice, exact=True).dispatch_event("click")
        return section

    def ids(self):
        return self.page.locator("#rows .post-head .post-id").all_text_contents()


@pytest.fixture(scope="module")
def browser():
    if not shutil.which(CHROMIUM):
        stop = pytest.fail if os.environ.get("GRAPHKIT_REQUIRE_SERVICES") == "1" else pytest.skip
        stop(f"needs {CHROMIUM} on the PATH")
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    graph = graph_of(POSTS)
    page = tmp_path_factory.mktemp("report") / "report.html"
    page.write_bytes(report_bytes(replace(graph, imports=graph.imports.with_columns(name=pl.lit(ATTACKS[1])))))
    return page


@pytest.fixture(scope="module")
def opened(browser, path):
    return Tab(browser, path)


@pytest.fixture
def tab(opened, path):
    """Whatever a test did, no post's script may have run, and nothing may have been fetched or refused."""
    opened.page.evaluate("openQueue('')")
    yield opened
    assert opened.page.evaluate("window.ran") is None
    assert opened.page.locator("main :is(img, script, style, [onload], [href], [src])").count() == 0
    assert (opened.requests, opened.errors) == ([path.as_uri()], [])


def test_hostile_text_is_shown_as_text(tab):
    texts = tab.open("queue").locator(".post-text").all_text_contents()
    assert {f"kill you {attack}" for attack in ATTACKS} <= set(texts)
    assert ATTACKS[1] in tab.open("about").inner_text()
    assert ATTACKS[0] in tab.open("overview").inner_text()
    for name, sign in (("Accounts", ""), ("Hashtags", "#")):
        labels = tab.open("networks", name).locator(".label").all_text_contents()
        assert {sign + attack for attack in ATTACKS} <= set(labels)
        tab.open("communities", name).locator("tbody button").last.press("Enter")
        assert sign + ATTACKS[1] in tab.page.locator(".members").text_content()


def test_highlights_fall_on_their_words_after_emoji_and_in_a_huge_post(tab):
    first, long = (tab.open("queue").locator(".post", has_text=key).first for key in ("x:2", "x:5"))
    assert first.locator(".post-text mark").all_text_contents() == ["kill", "you"]
    assert long.locator("mark").all_text_contents() == ["kill"]
    assert "Part of a post of 200,000 characters" in long.inner_text()
    assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_words_are_blurred_everywhere_until_the_keyboard_asks(tab):
    places = [("queue", None), ("networks", "Hashtags"), ("networks", "Threat terms"), ("communities", "Hashtags")]
    for part, choice in places:
        assert re.search("kill|slur", tab.open(part, choice).text_content())
        assert [tab.page.evaluate(LEGIBLE, word) for word in ("kill", "slur")] == [0, 0]
    tab.open("queue").get_by_role("button", name="Show text").first.press("Enter")
    assert [tab.page.evaluate(LEGIBLE, word) for word in ("kill", "slur")] == [1, 1]
    tab.page.get_by_role("switch").press("Space")
    assert tab.page.evaluate(LEGIBLE, "kill") == 2 + 2 * len(ATTACKS)
    tab.page.get_by_role("switch").press("Space")
    assert tab.page.evaluate(LEGIBLE, "kill") == 0


def test_search_filters_and_paging(tab):
    queue = tab.open("queue")
    assert (len(tab.ids()), queue.get_by_role("status").inner_text()) == (50, "64 rows, holding 65 posts")
    queue.get_by_text("Show more rows").press("Enter")
    assert len(set(tab.ids())) == 64
    queue.get_by_role("searchbox").fill("@BOB")
    assert tab.ids() == ["x:2", "x:4"]
    queue.get_by_label("Which posts").select_option("copied")
    assert tab.ids() == ["x:2"]
    queue.locator("summary").press("Enter")
    expect(queue.locator(".copies .post-id")).to_have_text(["x:2", "x:3"])


def test_the_overview_leads_into_the_queue(tab):
    tab.open("overview").locator("#most-threatened").get_by_role("button", name="vic").press("Enter")
    assert tab.ids() == ["x:2"]
    tab.page.locator("#queue").wait_for()
    tab.open("overview").locator(".bar[data-task=threat]").first.press("ArrowRight")
    tab.page.keyboard.press("Enter")
    assert tab.ids() == ["x:5"]


def test_labels_never_overlap_and_a_click_on_the_canvas_shows_posts(tab):
    networks = tab.open("networks", "Accounts")
    boxes = networks.locator(".label.placed").evaluate_all("all => all.map((one) => one.getBoundingClientRect())")
    assert len(boxes) > 40
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    place = tab.page.evaluate("""() => {
        const { sigma, network } = shown.drawing;
        const place = network.nodes.findIndex((one) => one.name === "bob");
        return sigma.framedGraphToViewport(sigma.getNodeDisplayData(place));
    }""")
    networks.locator("#canvas").click(position=place)
    expect(networks.locator("#network-panel .post-id")).to_have_text(["x:3", "x:4"])


def test_without_webgl_the_list_still_leads_to_the_posts(browser, path):
    tab = Tab(browser, path, NO_WEBGL)
    networks = tab.open("networks", "Who threatens whom")
    assert "WebGL is absent" in networks.inner_text()
    networks.get_by_role("button", name="vic 0 of 1 post flagged").press("Enter")
    assert networks.locator(".post-id").all_text_contents() == ["x:2", "x:3"]
    assert tab.errors == []

    # Were markup ever to get in, the policy would still keep it from running or loading.
    add = "document.body.append(Object.assign(new Image(), { src: 'absent.png' }))"
    watch = "document.addEventListener('securitypolicyviolation', (event) => done(event.effectiveDirective))"
    assert tab.page.evaluate(f"new Promise((done) => {{ {watch}; {add} }})") == "img-src"
