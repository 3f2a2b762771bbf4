"""Who writes each kind of mail. Apps register in `AppConfig.ready` by dotted path, as they do their jobs."""

WRITERS: dict[str, list[str]] = {}


def register_writer(function: str, *kinds: str) -> None:
    """`function(mail)` gives the `Letter`, or None if the mail is about something else or is needless now."""
    for kind in kinds:
        WRITERS.setdefault(kind, []).append(function)
