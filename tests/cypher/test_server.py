import dataclasses
import socket
import traceback
from pathlib import Path

import pytest
import yaml

from graphkit.cypher.server import Server, ServerEngine
from graphkit.errors import QueryError, ServerError
from tests.neo4j_server import run_cypher

SECRET = "hunter2-secret"
URI = "bolt://db.invalid:7687"  # Never connected to.


def failure(message, action, *arguments):
    with pytest.raises(ServerError, match=message) as caught:
        action(*arguments)
    assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_the_login_comes_from_the_environment(monkeypatch):
    monkeypatch.delenv("NEO4J_USER", raising=False)
    monkeypatch.delenv("NEO4J_DATABASE", raising=False)
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
    assert Server.from_environment(URI) == Server(URI, "neo4j", SECRET, None)
    monkeypatch.setenv("NEO4J_USER", "ann")
    monkeypatch.setenv("NEO4J_DATABASE", "case")
    assert Server.from_environment(URI) == Server(URI, "ann", SECRET, "case")
    assert SECRET not in repr(Server.from_environment(URI))


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        (URI, "NEO4J_PASSWORD is not set"),
        (f"bolt://neo4j:{SECRET}@db.invalid", "holds credentials"),
        (f"bolt://db.invalid?password={SECRET}", "not valid"),
        ("http://db.invalid:7474", "not valid"),
        ("bolt://db.invalid:99999", "not valid"),
    ],
)
def test_bad_settings(monkeypatch, uri, message):
    monkeypatch.delenv("NEO4J_PASSWORD", raising=False)
    failure(message, Server.from_environment, uri)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_server_that_is_down(unused_port, scheme):
    server = Server(f"{scheme}://127.0.0.1:{unused_port}", password=SECRET)
    failure("Cannot reach Neo4j.*docker compose up", ServerEngine, server)


def test_a_server_that_never_answers(monkeypatch):
    monkeypatch.setattr("graphkit.cypher.server._CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        failure("Cannot reach", ServerEngine, Server(f"bolt://127.0.0.1:{mute.getsockname()[1]}"))


def test_a_wrong_password(neo4j_server):
    failure("refused the password", ServerEngine, dataclasses.replace(neo4j_server, password=SECRET))


def test_a_database_that_does_not_exist(neo4j_server):
    engine = ServerEngine(dataclasses.replace(neo4j_server, database="other"))
    failure("no database 'other'", engine.query, "RETURN 1")
    engine.close()
    with pytest.raises(QueryError, match="closed"):
        engine.query("RETURN 1")


@pytest.fixture
def compose():
    return yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())


def test_compose_starts_the_server_that_is_tested(compose, neo4j_server):
    service = compose["services"]["neo4j"]
    kernel = "CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' RETURN versions"
    assert run_cypher(neo4j_server, kernel) == [{"versions": [service["image"].removeprefix("neo4j:")]}]
    tested = {
        "NEO4J_" + row["name"].replace("_", "__").replace(".", "_"): row["value"]
        for row in run_cypher(neo4j_server, "SHOW SETTINGS YIELD name, value")
    }
    settings = {name: value for name, value in service["environment"].items() if name != "NEO4J_AUTH"}
    assert settings == {name: tested.get(name) for name in settings}


def test_compose_keeps_neo4j_private_and_its_data_in_a_volume(compose):
    service = compose["services"]["neo4j"]
    assert service["ports"] == ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    assert service["environment"]["NEO4J_AUTH"].startswith("neo4j/${NEO4J_PASSWORD:?")
    assert service["volumes"] == [f"{volume}:/data" for volume in compose["volumes"]]
