"""The busy sites that releases left, opened by today's code."""

import gzip
import json
import shutil
from contextlib import contextmanager

from tests.production.release import RELEASED, VISITS, stored_data_of
from tests.production.site import Site

WAYS = ["data folder on SQLite", "backup on PostgreSQL"]


class KeptSite(Site):
    def __init__(self, version, folder, **environment):
        super().__init__(folder, **environment)
        self.kept, self.facts = RELEASED / f"{version}-busy", facts_of(version)

    def do(self, function, **arguments):
        """Call a function of visits.py."""
        return self.call(f"{VISITS}.{function}", **arguments)

    def api(self, path, method="get", data=None):
        return self.do("ask", token=self.facts["token"], path=path, method=method, data=data)

    def losses(self):
        """What it held when it was kept, and lacks now."""
        facts = self.facts
        then = {
            "stored": json.loads(gzip.decompress((self.kept / "stored.json.gz").read_bytes())),
            "files": {name: digest for name, digest in facts["contents"].items() if isinstance(digest, str)},
            "looks": facts["looks"],
        }
        now = {
            "stored": stored_data_of(self, facts),
            "files": self.call("contents"),
            "looks": {name: self.do("looks", campaign=pk) for name, pk in facts["campaigns"].items()},
        }
        return lost(then, now)


def facts_of(version):
    facts = json.loads((RELEASED / f"{version}-busy" / "site.json").read_text(encoding="utf-8"))
    # 1.0.0 stored with each look what it saw. Today the screens record that, and must name the same listings.
    for looks in facts["looks"].values():
        for look in looks:
            look["listing_ids"].sort()
            look.pop("last_screen_id", None)
    return facts


@contextmanager
def upgraded(version, folder, kept_as, **environment):
    with KeptSite(version, folder, **environment) as site:
        if kept_as == "backup":
            site.run("evalsite", "restore", site.kept / "backup.zip")
        else:
            shutil.unpack_archive(site.kept / "data.zip", folder / "data")
        yield site


@contextmanager
def carried_on(version, request, folder):
    """In one of the WAYS, once its jobs have run. `lost_at_first` has its losses before that."""
    kept_as, _, database = request.param.partition(" on ")
    url = request.getfixturevalue("postgresql").migrated_database() if database == "PostgreSQL" else ""
    with upgraded(version, folder, kept_as, DATABASE_URL=url) as site:
        site.lost_at_first = site.losses()
        site.do("move_to_today", made_at=site.facts["made_at"])
        site.do("work")
        yield site


def lost(old, new, place=""):
    """Where `new` lacks something of `old`. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [each for key in old for each in lost(old[key], new.get(key, "no such key"), f"{place} {key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [
            each
            for at, pair in enumerate(zip(old, new, strict=True))
            for each in lost(*pair, f"{place} {at}")
        ]
    return [] if old == new else [f"{place}: {old!r} became {new!r}"[:300]]
