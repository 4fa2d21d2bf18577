"""The rows of each file in queries/, on both engines."""

import pytest

from graphkit.cypher.library import names, resolve
from tests.cypher.answers import answers
from tests.cypher.town import town


@pytest.fixture(scope="module")
def graph():
    return town()


@pytest.mark.parametrize("name", names())
def test_rows(engine, name):
    columns, *cases = answers()[name]
    for parameters, rows in cases:
        found = [list(row.items()) for row in engine.query(*resolve(name, parameters))]
        expected = [list(zip(columns.split(), row, strict=True)) for row in rows]
        # As text, because 1 == 1.0 == True.
        assert repr(found) == repr(expected), parameters


def test_every_query_has_rows_to_find():
    assert names() == sorted(name for name, (_, *cases) in answers().items() if any(rows for _, rows in cases))
