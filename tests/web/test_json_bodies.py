import pytest

from core.errors import Refusal
from web.json_bodies import DEEPEST, require_shallow


def test_the_deepest_that_is_allowed_passes():
    value = "x"
    for level in range(DEEPEST):
        value = [1, value] if level % 2 else {"a": value}
    assert require_shallow(value) is value
    with pytest.raises(Refusal):
        require_shallow([value])
