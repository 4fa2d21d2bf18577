"""What each query of the library must find in `town`, worked out from its posts."""

from datetime import UTC, datetime

from tests.cypher.town import AGENDA, BOTH, BRIDGE, FAIR, HATE, KILL, KNIFE, MAYOR, at, town
from tests.graph.corpora import DAY

ACCOUNT = "account account_flagged account_posts"
ANN, BOB, CAT, DAN, EVE = ("ann", 2, 3), ("bob", 2, 2), ("Cat", 0, 2), ("dan", 0, 2), ("eve", 0, 0)
FAY, GUS, HAL, IVY, JON = ("fay", 0, 2), ("gus", 0, 3), ("hal", 1, 1), ("ivy", 1, 1), ("jon", 1, 1)
NOBODY = (None, None, None)


def day(number):
    return datetime(2015, 1, number, tzinfo=UTC)


def terms(community):
    return town().nodes["Community"].filter(id=community)["name"].item()


def odds(term):
    return town().nodes["Term"].filter(id=term)["log_odds"].item()


def cut(parameters, rows):
    """A case, and the same with a limit that leaves out its last row."""
    return (parameters, rows), (parameters | {"limit": len(rows) - 1}, rows[:-1])


def answers():
    """For each query: its columns, then parameters with the rows that they give."""
    return posts() | accounts() | groups() | words() | spread()


def posts():
    kill = [
        ("x:2", 0.9, KILL, False, *ANN),
        ("x:4", 0.8, BOTH, False, *BOB),
        ("x:3", 0.7, KNIFE, False, *ANN),
        ("x:17", 0.6, "kill you", False, *NOBODY),
    ]
    around = [
        (-2, "x:10", at(DAY), BRIDGE, False, *DAN),
        (-1, "x:11", at(DAY + 100), "Is that so", False, *FAY),
        (0, "x:12", at(DAY + 200), MAYOR, False, *GUS),
        (1, "x:13", at(DAY + 300), "Where to", False, *DAN),
    ]
    return {
        "top-threats": (
            f"post score text reposts {ACCOUNT}",
            *cut(
                {},
                [
                    ("x:2", 0.9, KILL, 1, *ANN),
                    ("x:4", 0.8, BOTH, 1, *BOB),
                    ("x:3", 0.7, KNIFE, 0, *ANN),
                    ("x:17", 0.6, "kill you", 0, *NOBODY),
                ],
            ),
        ),
        "top-extremism": (
            f"post score text reposts {ACCOUNT}",
            *cut(
                {},
                [
                    ("x:4", 0.8, BOTH, 1, *BOB),
                    ("x:9", 0.7, "vermin everywhere!", 1, *BOB),
                    ("x:19", 0.6, HATE, 0, *HAL),
                    ("x:20", 0.6, HATE, 0, *IVY),
                    ("x:21", 0.6, HATE, 0, *JON),
                ],
            ),
        ),
        "why-flagged": (
            "post task score term weight",
            (
                {"post": "x:4"},
                [
                    ("x:4", "extremism", 0.8, "vermin", 1.0),
                    ("x:4", "threat", 0.8, "hurt", 2.0),
                    ("x:4", "threat", 0.8, "kill", 1.0),
                ],
            ),
            ({"post": "10"}, [("x:10", "rumour", 0.6, "reportedly", None)]),
            ({"post": "x:1"}, []),
        ),
        "conversation": (
            f"step post created_at text flagged {ACCOUNT}",
            *cut({"post": "x:12"}, around),
            ({"post": "12", "limit": 2}, around[1:3]),
            *cut(
                {"post": "x:1"},
                [
                    (0, "x:1", at(0), AGENDA, False, *CAT),
                    (1, "x:2", at(100), KILL, True, *ANN),
                    (1, "x:3", at(8 * DAY), KNIFE, True, *ANN),
                    (1, "x:4", at(9 * DAY), BOTH, True, *BOB),
                ],
            ),
            *cut(
                {"post": "x:10"},
                [(0, *around[0][1:]), (1, *around[1][1:]), (1, "x:17", None, "kill you", True, *NOBODY)],
            ),
        ),
        "heated-threads": (
            "post flagged_replies replies accounts text",
            *cut({}, [("x:1", 3, 4, 3, AGENDA), ("x:10", 1, 4, 3, BRIDGE)]),
            ({"task": "extremism"}, [("x:1", 1, 4, 3, AGENDA)]),
        ),
        "posts-like": (
            f"post similarity text flagged is_repost {ACCOUNT}",
            *cut(
                {"post": "2"},
                [
                    ("x:6", 1.0, KILL, True, True, *EVE),
                    ("x:17", 0.75, "kill you", True, False, *NOBODY),
                    ("x:5", 0.25, "Please stop", False, False, *CAT),
                ],
            ),
        ),
        "posts-with-term": (
            f"post score text is_repost {ACCOUNT}",
            *cut({"term": "kill"}, kill),
            ({"term": "kill", "also": "knife"}, kill[2:3]),
            ({"term": "kill", "task": "extremism"}, kill[1:2]),
        ),
        "timeline": (
            "period flagged_posts posts flagged_reposts reposts",
            (
                {},
                [
                    (day(7), 1, 3, 1, 1),
                    (day(8), 0, 7, 0, 1),
                    (day(9), 3, 5, 0, 0),
                    (day(15), 2, 2, 1, 1),
                    (day(16), 1, 2, 1, 1),
                ],
            ),
            ({"by": "month", "task": "rumour"}, [(day(1), 3, 19, 1, 4)]),
        ),
    }


def accounts():
    against_cat = [
        ("x:2", 0.9, at(100), "reply", KILL, *ANN),
        ("x:4", 0.8, at(9 * DAY), "reply", BOTH, *BOB),
        ("x:3", 0.7, at(8 * DAY), "reply", KNIFE, *ANN),
    ]
    ann_at_cat = ("x:@ann", *ANN, "x:@cat", *CAT, 2, at(100), at(8 * DAY))
    return {
        "most-threatened": (
            "account_id account authors threats reposts account_flagged account_posts",
            *cut({}, [("x:@cat", "Cat", 2, 3, 2, 0, 2), ("x:@dan", "dan", 0, 1, 0, 0, 2)]),
        ),
        "threats-against": (
            f"post score created_at basis text {ACCOUNT}",
            *cut({"account": "x:@cat"}, against_cat),
            ({"account": "cat"}, against_cat),
            ({"account": "@CAT"}, against_cat),
            ({"account": "ann"}, []),
        ),
        # Not Cat, who is threatened, nor eve, who reposts, nor gus, who tells rumours.
        "most-flagged": (
            f"account_id {ACCOUNT} flagged_reposts reposts",
            *cut(
                {},
                [
                    ("x:@bob", *BOB, 0, 0),
                    ("x:@ann", *ANN, 0, 0),
                    ("x:@hal", *HAL, 1, 1),
                    ("x:@ivy", *IVY, 0, 0),
                    ("x:@jon", *JON, 0, 0),
                ],
            ),
            ({"task": "threat"}, [("x:@ann", *ANN, 0, 0), ("x:@bob", "bob", 1, 2, 0, 0)]),
            ({"task": "rumour"}, []),
        ),
        "account-posts": (
            f"post flagged is_repost threat extremism created_at text {ACCOUNT}",
            *cut(
                {"account": "ann"},
                [
                    ("x:2", True, False, 0.9, 0.1, at(100), KILL, *ANN),
                    ("x:3", True, False, 0.7, 0.1, at(8 * DAY), KNIFE, *ANN),
                    ("x:8", False, False, 0.1, 0.1, at(9 * DAY + 50), "Nice weather #town", *ANN),
                ],
            ),
            (
                {"account": "@hal"},
                [
                    ("x:19", True, False, 0.1, 0.6, at(2 * DAY), HATE, *HAL),
                    ("x:24", True, True, 0.1, 0.7, at(8 * DAY + 10), "vermin everywhere!", *HAL),
                ],
            ),
        ),
        "rising-accounts": (
            "account_id account flagged_now posts_now flagged_before posts_before account_flagged account_posts",
            # Ann has one flag in each week.
            ({}, [("x:@bob", "bob", 2, 2, 0, 0, 2, 2)]),
            *cut({"days": 2}, [("x:@bob", "bob", 2, 2, 0, 0, 2, 2), ("x:@ann", "ann", 1, 2, 0, 0, 2, 3)]),
            (
                {"days": 1, "until": "2015-01-09T12:00:10"},
                [("x:@hal", "hal", 1, 1, 0, 0, 1, 1), ("x:@ivy", "ivy", 1, 1, 0, 0, 1, 1)],
            ),
        ),
        "repeat-threats": (
            f"account_id {ACCOUNT} target_id target target_flagged target_posts threats first_at last_at",
            ({}, [ann_at_cat]),
            *cut({"least": 1}, [ann_at_cat, ("x:@bob", *BOB, "x:@cat", *CAT, 1, at(9 * DAY), at(9 * DAY))]),
        ),
        "accounts-like": (
            "account_id account similarity account_flagged account_posts",
            *cut({"account": "ann"}, [("x:@bob", "bob", 0.75, 2, 2), ("x:@cat", "Cat", 0.25, 0, 2)]),
        ),
    }


def groups():
    feud, gossip = (0, terms("accounts:0")), (1, terms("accounts:1"))
    bridges = [("x:@cat", "Cat", *feud, *gossip, 1, 0, 2), ("x:@fay", "fay", *gossip, *feud, 1, 0, 2)]
    return {
        "communities": (
            "community terms accounts flagged_posts posts",
            *cut({}, [(*feud, 5, 5, 8), (*gossip, 3, 0, 7)]),
        ),
        "bridges": (
            "account_id account community terms other_community other_terms ties account_flagged account_posts",
            *cut({}, bridges),
            ({"first": 1, "second": 0}, bridges),
            ({"first": 0, "second": 2}, []),
            ({"first": 2}, []),
        ),
        "coordinated-groups": (
            "group terms accounts bursts flagged_posts posts first_at last_at",
            *cut(
                {},
                [
                    (0, terms("coordination:0"), 3, 2, 3, 3, at(2 * DAY), at(2 * DAY + 20)),
                    (1, terms("coordination:1"), 2, 1, 0, 2, at(2 * DAY + 30), at(2 * DAY + 35)),
                ],
            ),
        ),
        "group-members": (
            "account_id account posts_in_bursts shared account_flagged account_posts",
            *cut({"group": 0}, [(f"x:@{name}", name, 1, HATE, 1, 1) for name in ("hal", "ivy", "jon")]),
        ),
        "bursts": (
            "burst shares content accounts flagged_posts posts first_at seconds",
            *cut(
                {},
                [
                    ("x:19:link:0", "link", "https://bad.example/b", 3, 3, 3, at(2 * DAY), 20),
                    ("x:19:text:0", "text", HATE, 3, 3, 3, at(2 * DAY), 20),
                    ("x:22:text:0", "text", FAIR, 2, 0, 2, at(2 * DAY + 30), 5),
                ],
            ),
        ),
    }


def words():
    return {
        "term-neighbours": (
            "neighbour position count weight",
            *cut(
                {"term": "PRONOUNS"},
                [("kill", "before", 7, 3.0), ("hurt", "before", 3, 1.5), ("kill", "after", 5, 0.5)],
            ),
            ({"term": "kill", "network": "extnet"}, [("vermin", "after", 2, 1.0)]),
        ),
        "target-words": (
            "term posts log_odds",
            ({"target": "@cat", "limit": 2}, [("kill", 3, odds("threat:kill")), ("will", 2, odds("threat:will"))]),
            ({"target": "x:@dan"}, [("kill", 1, odds("threat:kill"))]),
            ({"target": "immigrant", "task": "extremism", "limit": 1}, [("vermin", 3, odds("extremism:vermin"))]),
        ),
        "top-terms": (
            "term count log_odds is_target",
            (
                {"limit": 2},
                [("PRONOUNS", 6, odds("threat:PRONOUNS"), True), ("kill", 4, odds("threat:kill"), False)],
            ),
            ({"task": "rumour", "limit": 1}, [("reportedly", 2, odds("rumour:reportedly"), False)]),
        ),
        "term-path": (
            "step network term next_term count",
            # Of the two edges between PRONOUNS and kill, the last step takes the one seen more.
            (
                {"from": "find", "to": "kill"},
                [
                    (1, "thrnet", "find", "hurt", 3),
                    (2, "thrnet", "hurt", "PRONOUNS", 3),
                    (3, "thrnet", "PRONOUNS", "kill", 7),
                ],
            ),
            ({"from": "vermin", "to": "kill", "network": "extnet"}, [(1, "extnet", "vermin", "kill", 2)]),
            ({"from": "kill", "to": "kill"}, []),
            ({"from": "kill", "to": "slay"}, []),
        ),
        "detthr": (
            "threat",
            ({"tokens": ["PRONOUNS", "kill"], "network": "thrnet"}, [(True,)]),
            ({"tokens": ["PRONOUNS", "kill"], "network": "extnet"}, [(False,)]),
        ),
    }


def spread():
    bridge = [
        ("x:10", "origin", 1, 1, 1, at(DAY), at(DAY)),
        ("x:10", "copies", 1, 1, 1, at(DAY + 3600), at(DAY + 3600)),
        ("x:10", "reposts", 1, 1, 1, at(DAY + 400), at(DAY + 400)),
        ("x:10", "quotes", 1, 1, 1, at(DAY + 500), at(DAY + 500)),
        ("x:10", "replies", 4, 3, 1, at(DAY + 100), at(DAY + 300)),
    ]
    return {
        "top-rumours": (
            f"post created_at score text posts reposts quotes replies {ACCOUNT}",
            *cut(
                {},
                [
                    ("x:10", at(DAY), 0.6, BRIDGE, 2, 1, 1, 4, *DAN),
                    ("x:12", at(DAY + 200), 0.7, MAYOR, 1, 0, 0, 1, *GUS),
                ],
            ),
        ),
        "rumour-spread": (
            "origin way posts accounts communities first_at last_at",
            ({"post": "x:10"}, bridge),
            ({"post": "15"}, bridge),
            (
                {"post": "x:12"},
                [
                    ("x:12", "origin", 1, 1, 1, at(DAY + 200), at(DAY + 200)),
                    ("x:12", "replies", 1, 1, 1, at(DAY + 300), at(DAY + 300)),
                ],
            ),
        ),
        "flagged-domains": (
            "domain flagged_posts posts flagged_reposts",
            ({}, [("bad.example", 4, 4, 1)]),
            ({"task": "threat"}, [("bad.example", 1, 4, 1)]),
            ({"task": "rumour"}, [("news.example", 2, 2, 1)]),
            ({"limit": 0}, []),
        ),
        "flagged-hashtags": (
            "hashtag flagged_posts posts flagged_reposts",
            *cut({}, [("out", 3, 3, 0), ("town", 1, 3, 1)]),
            ({"task": "threat"}, [("town", 1, 3, 1)]),
        ),
    }
