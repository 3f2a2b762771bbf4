"""Limits on a request's JSON, which keep all later code from running out of stack."""

from typing import Any

from django.conf import settings

from core.errors import Refusal

DEEPEST = 50
TOO_DEEP = f"The request's JSON is nested more than {DEEPEST} levels deep."


class TooLarge(Refusal):
    def __init__(self) -> None:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20
        super().__init__(f"The request's body is larger than {limit:g} MB, not counting uploaded files.")


def require_shallow(value: Any) -> Any:
    level = [value]
    for _ in range(DEEPEST):
        level = [
            inner
            for outer in level
            if isinstance(outer, dict | list)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
    if any(isinstance(inner, dict | list) for inner in level):
        raise Refusal(TOO_DEEP)
    return value
