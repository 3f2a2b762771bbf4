"""The key that a first start makes."""

import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor

from evalsite import environment
from evalsite.environment import stored_secret_key


def test_a_first_start_needs_no_hard_links(tmp_path, monkeypatch):
    def link(*_, **__):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", link)
    key = stored_secret_key(tmp_path)
    assert len(key) > 50 and stored_secret_key(tmp_path) == key
    assert [(path.name, path.stat().st_mode & 0o777) for path in tmp_path.iterdir()] == [
        ("secret_key", 0o600)
    ]


def test_starts_that_all_found_no_key_agree_on_one(tmp_path, monkeypatch):
    barrier, make = threading.Barrier(4), environment.secrets.token_urlsafe

    def make_together(size):
        barrier.wait(30)
        return make(size)

    monkeypatch.setattr(environment.secrets, "token_urlsafe", make_together)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(stored_secret_key, [tmp_path] * 4)) == {stored_secret_key(tmp_path)}


def test_a_stored_key_is_kept_and_a_file_that_a_full_disk_left_empty_gets_one(tmp_path):
    (tmp_path / "secret_key").write_text("without a line end")
    assert stored_secret_key(tmp_path) == "without a line end"
    (tmp_path / "secret_key").write_text("")
    assert len(stored_secret_key(tmp_path)) > 50
