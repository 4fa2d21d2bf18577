import pytest
from neo4j import GraphDatabase

from graphkit import GraphkitError, Post, Project, detect, load_detector, load_networks
from graphkit.api import default_detector

THREAT = "I will find you and hurt you"
COUNT = "MATCH (p:Post) RETURN count(p) AS n"


def test_the_graph_holds_the_scores_of_detect(example):
    rows = example.query("MATCH (p:Post) RETURN p")
    assert len(rows) == 30
    for post in (row["p"] for row in rows):
        result = detect(post["text"])
        assert [post[task] for task in ("threat", "extremism", "rumour")] == [
            one.score for one in result.tasks.values()
        ]
        assert post["model"] == result.model


def test_the_embedded_copy_follows_the_record(tmp_path, slim):
    with Project(tmp_path / "case", detector=slim) as project:
        project.add(["hello"])
        assert not (tmp_path / "case" / "graph").exists()
        assert project.query(COUNT) == [{"n": 1}]
        with Project(tmp_path / "case", detector=slim) as other:
            other.add([{"id": "x", "text": THREAT}])
        assert project.query("MATCH (p:Post) WHERE p.threat > $t RETURN p.id", {"t": 0.5}) == [{"p.id": "posts:x"}]


class Counting:
    """The default detector, which can be made to fail part of the way."""

    def __init__(self, limit=None):
        self.version, self.networks = default_detector().version, default_detector().networks
        self.thresholds = default_detector().thresholds
        self.limit, self.seen = limit, 0

    def detect_many(self, texts):
        for text in texts:
            if self.seen == self.limit:
                raise KeyboardInterrupt
            self.seen += 1
            yield detect(text)


def test_a_stopped_run_goes_on_where_it_was(tmp_path):
    posts = [f"good morning number {number}" for number in range(2500)]
    with Project(tmp_path / "case", detector=Counting(limit=2100)) as project, pytest.raises(KeyboardInterrupt):
        project.add(posts)
    with Project(tmp_path / "case", detector=(again := Counting())) as project:
        assert (project.add(posts).new, again.seen) == (0, 500)
        assert project.graph().nodes["Post"]["threat"].null_count() == 0


def test_another_model_rescores_the_project(tmp_path):
    with Project(tmp_path / "case") as project:
        project.add([THREAT])
        assert project.flagged()["threat"] == 1
    with Project(tmp_path / "case", detector=load_detector(thresholds={"threat": 1})) as project:
        project.add([THREAT])
        assert project.flagged()["threat"] == 0


def test_a_bad_file_or_a_query_makes_no_project(tmp_path):
    with Project(tmp_path / "case") as project:
        with pytest.raises(GraphkitError, match="No such file"):
            project.add(tmp_path / "gone.csv")
        with pytest.raises(GraphkitError, match="holds no project"):
            project.query(COUNT)
    assert not (tmp_path / "case").exists()


def test_a_post_with_a_field_of_the_wrong_type_is_refused(tmp_path):
    with Project(tmp_path / "case") as project, pytest.raises(GraphkitError, match=r"Post 2 .* `\$.author`"):
        project.add([Post("a"), Post("b", author="bob")])


def test_an_analysts_edits_in_neo4j_reach_the_detector_and_outlive_sync(example, neo4j):
    example.sync(neo4j)
    assert detect(THREAT, detector=load_detector(networks=load_networks(neo4j))) == detect(THREAT)
    first, second = next(item.terms for item in detect(THREAT).threat.evidence if item.kind == "edge")
    with GraphDatabase.driver(neo4j.uri, auth=(neo4j.user, neo4j.password)) as driver:
        driver.execute_query(
            "MERGE (a:Term {network: 'thrnet', text: 'happy'}) MERGE (b:Term {network: 'thrnet', text: 'birthday'}) "
            "CREATE (a)-[:CO_OCCURS {weight: 20}]->(b)"
        )
        driver.execute_query(
            "MATCH (:Term {network: 'thrnet', text: $a})-[r:CO_OCCURS]->(:Term {text: $b}) DELETE r", a=first, b=second
        )
    example.sync(neo4j)
    edited = load_detector(networks=load_networks(neo4j))
    result = detect("Happy birthday", detector=edited)
    assert (result.threat.status, detect("Happy birthday").threat.status) == ("read", "screened")
    assert result.model != detect("Happy birthday").model
    assert (first, second) not in [item.terms for item in detect(THREAT, detector=edited).threat.evidence]


def test_a_server_answers_only_for_the_project_that_it_holds(neo4j, tmp_path, slim):
    with Project(tmp_path / "one", detector=slim) as one, Project(tmp_path / "other", detector=slim) as other:
        one.add(["hello"])
        other.add(["hello"])
        with pytest.raises(GraphkitError, match="graphkit sync"):
            other.query(COUNT, neo4j=neo4j)
        one.sync(neo4j)
        with pytest.raises(GraphkitError, match="another project"):
            other.query(COUNT, neo4j=neo4j)


@pytest.mark.parametrize("posts", [[], ["Good morning"]])
def test_a_project_with_nothing_flagged_still_has_its_outputs(tmp_path, posts):
    with Project(tmp_path / "case") as project:
        project.add(posts)
        assert all(path.stat().st_size for path in project.write_outputs())
        assert project.flagged() == {"threat": 0, "extremism": 0, "rumour": 0}
