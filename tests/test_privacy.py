"""Erasure and pseudonyms, judged by the bytes of the files."""

import re
import socket
import sqlite3
from contextlib import closing

import pytest

from graphkit import Account, GraphkitError, Post, Project, detect, workspace
from graphkit.graph import analysis, saved
from tests.graph.corpora import Keywords
from tests.traces import found_in

VERA, BOB, CY = Account("Vera_Quillon", "7700112233"), Account("bob_tern", "8800112233"), Account("cy_plover", "99")
SECRET = "my heron keeps a zinc teapot under the stairs and I will hurt you"
TRACES = [b"vera_quillon", b"7700112233", b"zinc teapot", b"teapot", b"1111111111"]


def tweet(number, text, author, **fields):
    return Post(text, source_id=str(number) * 10, platform="twitter", author=author, **fields)


ORIGINAL = tweet(1, SECRET, VERA)
POSTS = [
    ORIGINAL,
    tweet(2, SECRET, BOB, repost_of=ORIGINAL.source_id, carried=(ORIGINAL,)),
    tweet(3, f"RT @vera_quillon: {SECRET[:40]}…", CY),
    tweet(4, "@Vera_Quillon I will find you and hurt you", BOB, reply_to=ORIGINAL.source_id, mentions=(VERA,)),
    tweet(5, "So odd: “my heron keeps a zinc teapot under the stairs” she says", CY),
    tweet(6, "look https://t.co/a #Vera_Quillon", CY, urls=("https://x.com/Vera_Quillon/status/1111111111",)),
    tweet(7, "vera_quillon is at twitter.com/intent/user?user_id=7700112233 now", BOB),
    tweet(8, "Good morning @bob_tern", CY),
]


def texts(project):
    return project.graph().nodes["Post"]["text"].to_list()


@pytest.fixture
def project(tmp_path, slim):
    with Project(tmp_path / "case", detector=slim) as project:
        yield project


def test_an_erased_account_leaves_no_trace_and_does_not_come_back(project):
    # Enough posts around them for pages to be split and freed.
    project.add([*POSTS, *(Post(f"filler number {n}", author=CY) for n in range(300))])
    project.review("twitter:1111111111", "threat", "yes", note="about the zinc teapot")
    project.review("twitter:4444444444", "threat", "yes", note="aimed at @vera_quillon")
    project.write_outputs()
    project.export("accounts", project.folder / "more" / "all.gexf", max_nodes=0)
    (project.folder / "notes.txt").write_text("mine")
    project.query("RETURN 1")
    assert found_in(project.folder, TRACES) == TRACES

    erasure = project.erase("@VERA_quillon")
    assert (erasure.posts, erasure.redacted) == (1, 6)
    assert [[path.name for path in paths] for paths in (erasure.removed, erasure.unchecked)] == [
        ["all.gexf"],
        ["notes.txt"],
    ]
    assert found_in(project.folder, TRACES) == []
    assert (after := texts(project))[:7] == [
        "[erased]",
        "[erased]",
        "[erased] I will find you and hurt you",
        "So odd: “[erased]” she says",
        "look https://t.co/a [erased]",
        "[erased] is at [erased] now",
        "Good morning @bob_tern",
    ]
    posts = project.graph().nodes["Post"].head(7)
    assert posts["threat"].to_list() == [detect(text).threat.score for text in posts["text"]]
    assert posts["is_repost"].to_list()[:3] == [True, True, False]
    assert project.reviews()["said"].to_list() == ["yes", "aimed at [erased]"]

    added = project.add(POSTS)
    assert (added.new, added.erased, texts(project)) == (0, 1, after)
    project.add([tweet(9, "new name", Account("vera_again", VERA.source_id)), Post("hi @vera_again, @Vera_Quillon")])
    assert texts(project) == [*after, "hi [erased], [erased]"]
    assert project.query("MATCH (a:Account) RETURN count(a) AS n") == [{"n": 3}]
    assert found_in(project.folder, [*TRACES, b"vera_again"]) == []
    assert project.erase("vera_quillon").posts == 0


def test_the_saved_tables_are_gone_even_if_an_erasure_stops_before_it_writes_new_ones(tmp_path, monkeypatch):
    with Project(tmp_path, detector=Keywords()) as project:
        project.add(POSTS)
        project.write_outputs()
        assert found_in(tmp_path / "graph", TRACES) == TRACES
        monkeypatch.setattr("graphkit.outputs.write_outputs", lambda space: None)
        project.erase("vera_quillon")
    assert found_in(tmp_path, TRACES) == []


@pytest.mark.parametrize(("module", "step"), [(analysis, "analysed"), (saved, "_write")])
def test_tables_that_are_being_saved_during_an_erasure_do_not_stay(tmp_path, monkeypatch, module, step):
    real = getattr(module, step)

    def erase_first(*arguments):
        monkeypatch.undo()
        project.erase("vera_quillon")
        return real(*arguments)

    with Project(tmp_path, detector=Keywords()) as project:
        project.add(POSTS)
        monkeypatch.setattr(module, step, erase_first)
        with closing(workspace.Workspace(tmp_path, pseudonymous=False, progress=print)) as syncing:
            syncing.save_tables()
        assert len(texts(project)) == len(POSTS) - 1
    assert found_in(tmp_path, TRACES) == []


@pytest.mark.parametrize("masked", [False, True])
def test_a_name_that_a_later_import_shows_to_be_hidden_leaves_the_copies_at_once(tmp_path, masked):
    with Project(tmp_path, detector=Keywords(), pseudonymise=masked) as project:
        project.add([ORIGINAL, Post("ask vera_again", author=CY)])
        if not masked:
            project.erase("vera_quillon")
        project.write_outputs()
        project.query("RETURN 1")
        assert found_in(tmp_path / "graph", [b"vera_again"])
        project.add([tweet(9, "new name", Account("vera_again", VERA.source_id))])
    assert found_in(tmp_path / "graph", [b"vera_again"]) == []


def test_erasure_leaves_what_belongs_to_others(project):
    others = [
        Post("I will find you and hurt you tonight", author=BOB),
        Post("@will_x and @will.bsky.social will go to the hill", author=CY),
        Post("the news that he passed on", author=CY, source_id="n"),
    ]
    own = [Post(others[0].text, author=Account("will")), Post(others[2].text, author=Account("will"), repost_of="n")]
    project.add([*others, *own, Post("thanks @Will", author=CY)])
    assert project.erase("will").posts == 2
    assert texts(project) == [*(post.text for post in others), "thanks [erased]"]


def test_namesakes_are_told_apart_by_id(project):
    def message(number, author, chat, **fields):
        return Post("hello", source_id=number, platform="telegram", id_prefix=f"{chat}/", author=author, **fields)

    one, other = Account("Alex Doe", "user5550001"), Account("Alex Doe", "user5550002")
    posts = [message("1", one, 5550001), message("2", other, 5550001), message("3", CY, 5550001, reply_to="5550001/2")]
    project.add(posts)
    with pytest.raises(GraphkitError, match="telegram:user5550001, telegram:user5550002"):
        project.erase("alex doe")
    assert project.erase("telegram:user5550001").posts == 1
    assert project.add(posts).new == 0
    assert project.graph().nodes["Account"]["name"].sort().to_list() == ["Alex Doe", "cy_plover"]
    assert project.graph().edges["REPLIES_TO"].height == 1
    assert found_in(project.folder, [b"5550001"]) == []


def test_a_tables_account_and_a_file_called_after_it(cli, write, tmp_path):
    path = write("to_vera_quillon.csv", f"id,author,text,reply_to\n1,vera_quillon,{SECRET},\n2,bob,no,1\n")
    for command in (["analyze", path, "--out"], ["erase", "--account", "vera_quillon"], ["analyze", path, "--out"]):
        status, out, _ = cli(*command, tmp_path / "case")
        assert status == 0
    assert "0 new, 0 rows skipped, 1 of erased accounts left out" in out
    assert found_in(tmp_path / "case", TRACES) == []
    status, _, err = cli("erase", tmp_path / "case", "--account", "nobody")
    assert (status, "No account is called 'nobody'" in err) == (2, True)


def test_the_next_sync_erases_it_from_neo4j(project, neo4j):
    def held():
        return str(project.query("MATCH (n) RETURN properties(n) AS n", neo4j=neo4j)).lower().encode()

    project.add(POSTS)
    project.sync(neo4j)
    assert all(trace in held() for trace in TRACES)
    project.erase("vera_quillon")
    project.sync(neo4j)
    assert [trace for trace in TRACES if trace in held()] == []


NAMES = [b"vera_quillon", b"bob_tern", b"cy_plover", b"7700112233", b"8800112233", b"1111111111", b"4444444444"]
ELSEWHERE = [
    Post(
        "I will kill @ida, write to ida.m@mail.example or see https://birds.example/@ida and u/Wren-9",
        source_id="10001",
        platform="mastodon",
        mentions=(Account("ida@birds.example"),),
    )
]


def shape(graph):
    return {name: table.height for name, table in (graph.nodes | graph.edges).items() if name not in NETWORKS}


# A name in a flagged post is a term, and its pseudonym is not.
NETWORKS = ("Term", "CO_OCCURS", "EVIDENCE", "USES", "Community")


def test_a_pseudonymous_project_holds_no_name_and_the_same_graph(project, slim, tmp_path):
    project.add(POSTS + ELSEWHERE)
    with Project(tmp_path / "masked", detector=slim, pseudonymise=True) as masked:
        masked.add(POSTS)
    with Project(tmp_path / "masked", detector=slim) as masked:
        assert [masked.add(posts).new for posts in (POSTS, ELSEWHERE)] == [0, 1]
        masked.write_outputs()
        assert found_in(masked.folder, [*NAMES, b"@ida", b"ida.m", b"ida@", b"wren-9"]) == []
        assert shape(masked.graph()) == shape(project.graph())
        assert masked.graph().nodes["Post"]["threat"][3] == project.graph().nodes["Post"]["threat"][3]
        assert re.fullmatch(r"Good morning @user_\d{18}", texts(masked)[7])
        pseudonym = masked.graph().nodes["Post"]["text"][3].split()[0][1:]
        assert masked.erase("Vera_Quillon").posts == 1
        assert masked.add(POSTS).new == 0
        assert found_in(masked.folder, [pseudonym.encode(), b"teapot"]) == []


def test_a_pseudonymised_export_holds_neither_names_nor_the_key(project, cli, tmp_path):
    project.add(POSTS + ELSEWHERE)
    project.review("twitter:4444444444", "threat", "yes", reviewer="mo", note="aimed at vera_quillon")
    for graph, file in (("accounts", "a.gexf"), ("threat", "t.gexf"), ("flagged", "f.csv")):
        assert cli("export", project.folder, graph, "--out", tmp_path / "out" / file, "--pseudonymise")[0] == 0
    with closing(sqlite3.connect(project.folder / "record.sqlite")) as connection:
        (key,) = connection.execute("SELECT secret FROM project").fetchone()
    assert found_in(tmp_path / "out", [*NAMES, b"quillon", b"ida@", key.lower(), key.hex().encode()]) == []
    queue = (tmp_path / "out" / "f.csv").read_text()
    (victim,) = re.findall(r"aimed at (user_\d+)", queue)
    assert f'"{victim}","\'@{victim} I will find you' in queue
    assert victim in (tmp_path / "out" / "a.gexf").read_text()
    assert "@Vera_Quillon" in texts(project)[3]


def test_two_projects_give_different_pseudonyms_and_names_cannot_be_taken_back(project, tmp_path):
    names = []
    for folder in "ab":
        with Project(tmp_path / folder, pseudonymise=True) as masked:
            masked.add([ORIGINAL])
            names += masked.graph().nodes["Account"]["name"].to_list()
    assert len(set(names)) == 2
    project.add([ORIGINAL])
    with Project(project.folder, pseudonymise=True) as masked, pytest.raises(GraphkitError, match="holds real names"):
        masked.add([ORIGINAL])


def message(chat, number, text, author, **fields):
    return Post(text, source_id=str(number), platform="telegram", id_prefix=f"{chat}/", author=author, **fields)


def test_a_namesake_outlives_another_import_of_the_erased(project):
    chats = [[message(chat, 1, "hello", Account("Alex", f"user{chat}"))] for chat in (111111, 222222, 333333)]
    project.add(chats[0] + chats[1])
    project.erase("telegram:user111111")
    assert [project.add(chat).erased for chat in chats] == [1, 0, 0]
    assert project.graph().nodes["Account"]["id"].to_list() == ["telegram:user222222", "telegram:user333333"]


def test_someone_who_was_only_called_by_the_name_stays_and_a_forward_goes(project):
    smith = Account("John Smith", "user222222")
    project.add(
        [
            message(1, 1, SECRET, Account("John", "user111111")),
            message(1, 2, "hello", smith),
            message(1, 3, "see this", CY, mentions=(Account("John", smith.source_id),)),
            message(1, 4, SECRET, CY, repost_of="forwarded/1"),
        ]
    )
    assert (project.erase("John").posts, texts(project)) == (1, ["hello", "see this", "[erased]"])


@pytest.mark.parametrize("account", ["newname_x", "twitter:900001"])
def test_all_of_an_accounts_names_go(project, account):
    own = [tweet(n, "hello", Account(name, "900001")) for n, name in enumerate(["oldname_x", None, "newname_x"], 1)]
    project.add([*own, tweet(4, "hi @oldname_x @newname_x", CY, mentions=(Account("newname_x"),))])
    assert (project.erase(account).posts, texts(project)) == (3, ["hi [erased] [erased]"])
    assert found_in(project.folder, [b"name_x", b"900001"]) == []


def test_mastodons_and_reddits_ways_of_naming(project):
    project.add(
        [
            Post("a", source_id="1", platform="mastodon", author=Account("zorblat@ex.social")),
            Post("b", source_id="a1x", platform="reddit", id_prefix="t1_", author=Account("grim_wald77")),
            Post(
                r"https://ex.social/@zorblat/1 u/grim\_wald77 reddit.com/r/x/comments/q/t/a1x/ https://ex.social/@ann"
            ),
        ]
    )
    with pytest.raises(GraphkitError, match=r"whole name: zorblat@ex\.social"):
        project.erase("zorblat")
    assert [project.erase(name).posts for name in ("zorblat@ex.social", "u/grim_wald77")] == [1, 1]
    assert texts(project) == ["[erased] [erased] [erased] https://ex.social/@ann"]


def test_a_tables_long_account_id_stays_erased(project):
    rows = [{"id": n, "user_id": "70707070", "text": f"post {n}"} for n in (1, 2)]
    project.add(rows[:1])
    assert (project.erase("posts:70707070").posts, project.add(rows).erased) == (1, 2)


def test_erasure_stays_inside_the_folder_and_a_later_note_does_not_undo_it(project, tmp_path):
    project.add(POSTS)
    project.export("accounts", tmp_path / "outside.gexf")
    (project.folder / "link.gexf").symlink_to(tmp_path / "outside.gexf")
    assert project.erase("vera_quillon").unchecked == (project.folder / "link.gexf",)
    assert (tmp_path / "outside.gexf").exists()
    project.review("twitter:8888888888", "threat", "no", note="friend of vera_quillon")
    assert project.reviews()["said"].to_list() == ["no", "friend of [erased]"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_name_from_one_file_is_masked_in_another_and_in_notes(tmp_path, order):
    files = [[ORIGINAL], [Post("Vera_Quillon again, see https://sky.example/post/did:plc:abc/1 and x.com/a.")]]
    with Project(tmp_path / "case", pseudonymise=True) as project:
        for posts in files[::order]:
            project.add(posts)
        project.review(project.graph().nodes["Post"]["id"][0], "threat", "no", note="it is vera_quillon")
        before = texts(project)
        project.add(files[0])
        assert texts(project) == before
    assert found_in(tmp_path / "case", [b"quillon", b"did:plc"]) == []


def test_a_masked_export_keeps_a_mastodon_target(project, tmp_path):
    project.add([Post("I will kill @ida tonight", source_id="1", platform="mastodon", mentions=ELSEWHERE[0].mentions)])
    project.export("flagged", tmp_path / "f.csv", pseudonymise=True)
    assert re.search(r'"(user_\d+)","I will kill @\1 tonight"', (tmp_path / "f.csv").read_text())


def test_no_link_in_a_post_is_opened(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        link = f"http://127.0.0.1:{server.getsockname()[1]}/page"
        project.add([tweet(1, f"I will hurt you {link}", BOB, urls=(link,)), Post(f'<img src="{link}">')])
        project.write_outputs()
        assert project.query("MATCH (u:Url) RETURN u.url") == [{"u.url": link}]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
