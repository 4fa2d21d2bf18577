import pytest

from graphkit.detection.aim import find_targets
from graphkit.text.tokens import tokenize

HARMFUL = "kill shoot hang burn die death bullet beat stab".split()
WEIGHTS = dict.fromkeys(HARMFUL, 3.0) | {"will": 4.0}


def weigh(term):
    return WEIGHTS.get(term, 0.0)


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("I will kill you", "you"),
        ("I'll kill you and your whole family", "you your"),
        ("kill my mother", "mother"),
        ("@ann I am going to stab @bob", "@bob"),
        ("I will kill you @bob", "you @bob"),
        ("death to @bob", "@bob"),
        ("I think @bob should be shot", "@bob"),
        ("@ann you should be shot", "you"),
        ("you should hang", "you"),
        ("I hope your kids die", "your kids"),
        ("your house will burn", "your"),
        ("someone put a bullet in your head", "your"),
        ("I'll beat the living shit out of you", "you"),
        ("you should kill the teachers", "teachers"),
        ("you should kill the bastards", ""),
        ("@ann should be shot", ""),
        ("they should all be shot @bob", "they"),
        ("I hope they die @bob", "they"),
        ("I agree with @ann, burn the place down", ""),
        ("Thank you, those bastards should be hanged", ""),
        ("you know those bastards should be hanged", ""),
        ("I will shoot the bastard who did this to you", ""),
        ("I will kill whoever did this to @ann", ""),
        ("kill the bastards according to @ann", ""),
        ("I will kill him and you can watch", "him"),
    ],
)
def test_targets(text, targets):
    assert [target.text for target in find_targets(text, tokenize(text), weigh, groups_first=False)] == targets.split()
