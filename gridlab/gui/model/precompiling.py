"""Compiling every algorithm before it is asked for, in a child process that uses only idle time."""

import os
import subprocess
import sys
import time

import numba
import psutil
from PySide6.QtCore import QLockFile

from gridlab.gui.model.jobs import OnProgress
from gridlab.kernels import PRECOMPILE_FLAG
from gridlab.kernels.cache import cache_folder, is_complete

_POLL = 0.05  # seconds


def precompile(progress: OnProgress) -> None:
    """A job that lasts until the kernel cache is complete. Several apps take turns."""
    if numba.config.DISABLE_JIT:  # the child would compile nothing, and then call the cache complete
        return
    lock = QLockFile(str(cache_folder().with_suffix(".lock")))
    lock.setStaleLockTime(0)
    cache_folder().mkdir(parents=True, exist_ok=True)
    while not lock.tryLock(0):
        if lock.error() != QLockFile.LockError.LockFailedError:  # nothing can be kept here
            return
        progress(0)
        time.sleep(_POLL)
    try:
        if not is_complete():
            _run_child(progress)
    finally:
        lock.unlock()


def _run_child(progress: OnProgress) -> None:
    start = [] if getattr(sys, "frozen", False) else ["-P", "-m", "gridlab"]
    child = psutil.Popen(
        [sys.executable, *start, PRECOMPILE_FLAG, str(os.getpid())],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    try:
        child.nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
        while child.poll() is None:
            progress(0)
            time.sleep(_POLL)
    finally:
        if child.poll() is None:
            child.kill()
        child.wait()
