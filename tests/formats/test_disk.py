import errno
import os
import stat
import sys

import pytest

from gridlab import InputError
from gridlab.formats.disk import replacing

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "old.gridlab").write_text("old")
    return path


def write(path, text="new"):
    with replacing(path) as temporary:
        temporary.write_text(text)


def is_untouched(old):
    return old.read_text() == "old" and list(old.parent.iterdir()) == [old]


@posix
def test_permissions_and_links_are_kept(old):
    old.chmod(0o640)
    (link := old.with_name("link.gridlab")).symlink_to(old)
    write(link)
    assert link.is_symlink()
    assert (old.read_text(), stat.S_IMODE(old.stat().st_mode)) == ("new", 0o640)


def test_a_new_file_has_the_usual_permissions(old):
    write(new := old.with_name("new.gridlab"))
    assert new.stat().st_mode == old.stat().st_mode


@posix
def test_running_out_of_room_leaves_the_old_file(old):
    import resource

    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        with pytest.raises(InputError, match=r"can't write .*old\.gridlab: File too large"):
            write(old, "x" * 5000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert is_untouched(old)


def test_a_read_only_folder_leaves_the_old_file(old, monkeypatch):
    def refuse(*arguments, **keywords):  # permissions alone would not stop root
        raise OSError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="Read-only file system"):
        patch.setattr(os, "open", refuse)
        write(old)
    assert is_untouched(old)


def test_cancelling_leaves_the_old_file(old):
    with pytest.raises(KeyboardInterrupt), replacing(old) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert is_untouched(old)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"can't write .*nowhere"):
        write(tmp_path / "nowhere" / "a.gridlab")
