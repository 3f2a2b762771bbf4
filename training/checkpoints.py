"""An engine's work folder, mirrored in the storage so that any worker can go on from it.

The job's saved state names the files of the last whole checkpoint, and only the attempt that holds the job
can change it. Stored files are never overwritten, and are deleted only once that state no longer names them.
"""

from pathlib import Path

from django.core.files.storage import default_storage

from worker.attempts import Attempt
from worker.storage import discarded_if_stopped, fetch, store


class Checkpoints:
    def __init__(self, attempt: Attempt, folder: str, work: Path) -> None:
        self.attempt, self.folder, self.work = attempt, folder, work
        self.stored: dict[str, str] = attempt.saved.get("checkpoint", {})  # by path within `work`
        self.stamps: dict[str, tuple[int, ...]] = {}
        self.unused = False  # a checkpoint has been fetched, but the engine has not resumed from it

    def restore(self) -> None:
        if not all(default_storage.exists(name) for name in self.stored.values()):
            self.attempt.log("The last checkpoint is no longer in the storage. Starting again.")
            return
        for relative, name in self.stored.items():
            fetch(name, self.work / relative)
        self.stamps = self._stamps()
        self.unused = bool(self.stored)

    def resumed(self) -> None:
        self.unused = False
        self.attempt.log("Resuming from the last checkpoint.")

    def save(self) -> None:
        self.attempt.update()
        if self.unused:
            self.unused = False
            self.attempt.log("The last checkpoint no longer fits, so training has started again.")
        stamps = self._stamps()
        changed = [relative for relative, stamp in stamps.items() if stamp != self.stamps.get(relative)]
        fresh = {relative: store(self.folder, self.work / relative) for relative in changed}
        stored = {relative: fresh.get(relative) or self.stored[relative] for relative in stamps}
        with discarded_if_stopped(fresh.values()):
            self.attempt.save(checkpoint=stored)
        for name in set(self.stored.values()) - set(stored.values()):
            default_storage.delete(name)
        self.stored, self.stamps = stored, stamps

    def _stamps(self) -> dict[str, tuple[int, ...]]:
        found = {path: path.stat() for path in self.work.rglob("*") if path.is_file()}
        return {
            path.relative_to(self.work).as_posix(): (status.st_ino, status.st_mtime_ns, status.st_size)
            for path, status in found.items()
        }
