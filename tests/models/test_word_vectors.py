import gzip

import numpy as np
import pytest

from graphkit.errors import InputError
from graphkit.models.word_vectors import encoder_vectors, read_vectors, vector_width, word_vectors

# The bytes of the first vector hold a space and a new line, which must not be taken for separators.
AWKWARD = np.frombuffer(b"1\n ?", "<f4").item()
TABLE = {"river": [AWKWARD, -2.0, 1e-5], "Oslo": [4.0, 5.0, 6.0], "café": [0.5, 0.0, -0.5], "stone": [7.0, 8.0, 9.0]}


def text(table=TABLE, end="\n"):
    return "".join(f"{word} {' '.join(map(str, row))}{end}" for word, row in table.items()).encode()


def binary(table=TABLE, end=b""):
    rows = b"".join(word.encode() + b" " + np.array(row, "<f4").tobytes() + end for word, row in table.items())
    return b"%d 3\n" % len(table) + rows


FORMATS = {
    "glove": text(),
    "windows": b"\xef\xbb\xbf" + text(end="\r\n") + b"\r\n",
    "word2vec text": b"4 3\n" + text(end=" \n"),
    "binary": binary(),
    "binary with new lines": binary(end=b"\n"),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_words_asked_for(write, kind, pack):
    path = str(write("vectors", pack(FORMATS[kind])))
    found = word_vectors(path, ["river", "café", "oslo", "absent"])
    assert found.keys() == {"river", "café", "oslo"}
    for word, vector in found.items():
        assert vector.dtype == np.float32
        assert vector == pytest.approx(TABLE.get(word, TABLE["Oslo"]))
    assert vector_width(path) == 3


def test_a_binary_file_of_many_blocks_is_read_whole(write):
    table = {f"w{n}": [n, 1, 2] for n in range(20_000)}
    found = read_vectors(write("vectors.bin", binary(table, b"\n")), table)
    assert {word: vector.tolist() for word, vector in found.items()} == table


def test_the_exact_word_wins_over_capitals_and_phrases(write):
    path = write("glove.txt", "Bank 1 1\nbank of york 2 2\nbank 3 3\nBANK 4 4\n")
    assert read_vectors(path, ["bank"])["bank"].tolist() == [3, 3]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "first line"),
        (b"id,text\n1,a river\n", "first line"),
        (b"PK\x03\x04" + bytes(300_000), "first line"),
        (binary()[:-5], "promises 4 words and holds 3"),
        (b"9 3\n" + text(), "promises 9 words and holds 4"),
        (gzip.compress(text())[:-12], "ended"),
        (b"river 1 2 3\nstone 1 2\n", "'stone' does not have 3"),
        (b"river 1 2 3\nstone 1 nan 3\n", "'stone' does not have 3"),
        (b"river 1 2 3\nstone 1 two 3\n", "two"),
    ],
    ids=range(9),
)
def test_a_wrong_file_is_refused_with_its_fault(write, content, cause):
    with pytest.raises(InputError, match=f"{cause}.*Give word2vec"):
        read_vectors(write("vectors", content), ["river", "stone"])


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        vector_width(str(tmp_path / "absent.txt"))


def test_the_encoder_gives_every_word_a_meaningful_vector():
    pytest.importorskip("onnx")
    words = ["gun", "rifle", "banana", "gun banana", "zzyqx", "قتل", ""]
    found = word_vectors("encoder", words)
    assert list(found) == words
    assert {(vector.shape, vector.dtype.name) for vector in found.values()} == {((vector_width("encoder"),), "float32")}
    gun, rifle, banana = (found[word] / np.linalg.norm(found[word]) for word in words[:3])
    assert gun @ rifle > gun @ banana + 0.2
    assert found["gun banana"] == pytest.approx((found["gun"] + found["banana"]) / 2)
    assert np.array_equal(encoder_vectors(["gun"])["gun"], found["gun"])
