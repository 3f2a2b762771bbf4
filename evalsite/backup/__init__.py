"""One ZIP archive of a whole site, which either database can be filled from.

manifest.json        the format, the release, the migrations applied, each table's columns and last id,
                     each file's member
tables/TABLE.jsonl   one array of values for each row
files/NAME           the stored files; one that changed during the backup is there again, as changed/NAME

Tables are read and written as the archive's migrations define them, not as today's models do. So a later
release restores an archive at its own schema, and then migrates.
"""

from dataclasses import dataclass

FORMAT = 2
MANIFEST = "manifest.json"


@dataclass
class Manifest:
    format: int
    version: str
    created_at: str
    migrations: list[tuple[str, str]]
    columns: dict[str, list[str]]
    row_count: int
    # From a name in the storage to the archive's member.
    files: dict[str, str]
    # The last id that each table had given out. Format 1 lacks it.
    sequences: dict[str, int] | None = None
