"""Outputs and caches under a full disk, a read-only folder, rival writers and a kill in mid-write."""

import errno
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import mgmp_planner as mp
from mgmp_planner import storage
from mgmp_planner.kernels.compile import kernel

KEY = storage.digest("entry")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MGMP_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@contextmanager
def full_disk():
    """No file can grow past a kilobyte."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def python(script, *arguments):
    script = f"import sys, os, numpy; from pathlib import Path; from mgmp_planner import storage\n{script}"
    return subprocess.Popen([sys.executable, "-c", script, *map(str, arguments)], cwd=Path(__file__).parents[1])


def cached(value=1.0):
    return storage.cached_arrays("test", KEY, lambda: {"values": np.full(1000, value)})["values"][0]


def doubled(value):
    return 2 * value


def test_a_full_disk_keeps_the_earlier_output(tmp_path):
    storage.write_text(path := tmp_path / "out.json", "earlier")
    with pytest.raises(mp.InputError, match=f"out.json: {os.strerror(errno.EFBIG)}"), full_disk():
        storage.write_text(path, "later" * 1000)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_kill_in_mid_write_keeps_the_earlier_output(tmp_path):
    storage.write_text(path := tmp_path / "out.json", "earlier")
    script = "with storage.replacing(Path(sys.argv[1])) as scratch: scratch.write_text('la'); os.kill(os.getpid(), 9)"
    assert python(script, path).wait() == -signal.SIGKILL
    assert path.read_text() == "earlier"


def test_rival_writers_never_leave_a_mixture(tmp_path):
    storage.write_text(path := tmp_path / "out.json", "0" * 100_000)
    script = "for _ in range(40): storage.write_text(Path(sys.argv[1]), sys.argv[2] * 100_000)"
    writers = [python(script, path, letter) for letter in "ab"]
    while any(writer.poll() is None for writer in writers):
        text = path.read_text()
        assert text == text[0] * 100_000
        time.sleep(0.001)
    assert [writer.returncode for writer in writers] == [0, 0] and list(tmp_path.iterdir()) == [path]


def test_an_output_keeps_its_link_and_permissions(tmp_path):
    (target := tmp_path / "private.json").touch(0o600)
    (link := tmp_path / "latest.json").symlink_to(target)
    storage.write_text(link, "new")
    assert link.is_symlink() and target.read_text() == "new" and target.stat().st_mode & 0o777 == 0o600


def test_an_output_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path, tmp_path / "file" / "out.json"):
        with pytest.raises(mp.InputError, match=f"cannot write {path}"):
            storage.write_text(path, "text")


def test_a_cache_that_cannot_be_written_costs_only_time(cache, caplog):
    cache.touch()  # unlike a folder's permissions, this stops root too
    assert (cached(1.0), cached(2.0), kernel(doubled)(4)) == (1.0, 2.0, 8)
    assert "MGMP_CACHE_DIR" in caplog.text


def test_a_full_disk_leaves_no_broken_cache():
    with full_disk():
        results = cached(1.0), kernel(doubled)(4)
    assert (*results, cached(2.0), cached(3.0), kernel(doubled)(5)) == (1.0, 8, 2.0, 2.0, 10)


@pytest.mark.parametrize("kept", [0.0, 0.5, 0.99])
def test_a_truncated_cache_is_mended(cache, kept):
    cached(1.0), kernel(doubled)(4)
    for path in filter(Path.is_file, cache.rglob("*")):
        os.truncate(path, int(kept * path.stat().st_size))
    assert (cached(2.0), cached(3.0), kernel(doubled)(5)) == (2.0, 2.0, 10)


def test_cached_arrays_with_a_changed_byte_are_made_again(cache):
    cached(1.0)
    content = (path := cache / "test" / f"{KEY}.npz").read_bytes()
    path.write_bytes(content[:900] + b"?" + content[901:])
    assert cached(2.0) == 2.0


def test_pruning_takes_only_old_entries_of_ours(cache):
    cached()
    for name in ("notes.txt", f"{storage.digest('old')}.npz"):
        (cache / "test" / name).touch()
        os.utime(cache / "test" / name, (0, 0))
    storage.prune(cache / "test")
    assert {path.name for path in (cache / "test").iterdir()} == {"notes.txt", f"{KEY}.npz"}
