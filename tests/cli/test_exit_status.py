"""A grader reads exit status 1 as a wrong answer, so no failure may give it."""

import errno
import os
import shlex
import subprocess
import sys

import pytest

from gridlab.cli import listing
from gridlab.cli.main import main

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a POSIX shell")


def shell(line, unbuffered="", **settings):
    return subprocess.run(
        f"exec {shlex.quote(sys.executable)} -m gridlab {line}",
        shell=True,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        **settings,
    )


@pytest.mark.parametrize("error", [ZeroDivisionError, MemoryError, RecursionError])
def test_an_unexpected_error_exits_with_3_and_its_traceback(error, monkeypatch, capsys):
    def fail():
        raise error("the cause")

    monkeypatch.setattr(listing, "bundled_titles", fail)
    assert main(["list"]) == 3
    assert f"{error.__name__}: the cause" in capsys.readouterr().err


def test_a_broken_installation_exits_with_3():
    code = "import sys; sys.modules['numpy'] = None; from gridlab.cli.main import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", code, "list"], capture_output=True, text=True)
    assert done.returncode == 3 and "numpy" in done.stderr


@linux
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("list >/dev/full", "No space left"),
        ("list >&-", "standard output is closed"),
        ("list 1</dev/null", "Bad file descriptor"),
    ],
)
def test_a_failed_write_exits_with_2_and_one_line(line, says, unbuffered):
    done = shell(line, unbuffered)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and says in done.stderr


@linux
@pytest.mark.parametrize("line", ["list >/dev/full 2>&1", "solve nowhere 2>/dev/full", "solve nowhere 2>&-"])
def test_a_message_that_cannot_be_written_leaves_the_status_as_it_is(line):
    done = shell(line, stdout=subprocess.PIPE)
    assert (done.returncode, done.stdout) == (2, "")


@linux
def test_a_reader_that_has_gone_gets_no_message():
    reading, writing = os.pipe()
    os.close(reading)
    done = shell("list", stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize(
    ("platform", "file", "status"), [("win32", None, 141), ("win32", "a?.csv", 2), ("linux", None, 2)]
)
def test_on_windows_a_closed_pipe_is_an_invalid_argument(platform, file, status, monkeypatch, capsys):
    def fail(arguments):
        monkeypatch.setattr(sys, "platform", platform)
        raise OSError(errno.EINVAL, "Invalid argument", file)

    monkeypatch.setattr(listing, "run", fail)
    assert main(["list"]) == status
    assert (capsys.readouterr().err == "") == (status == 141)


def test_a_command_works_without_standard_error(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["solve", "small-gridworld"]) == 0
    assert "−3" in capsys.readouterr().out
