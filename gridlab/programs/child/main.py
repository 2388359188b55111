"""Running one job, and reporting on it however it ends."""

import json
import linecache
import os
import pickle
import sys
import threading
import time
import traceback
from pathlib import Path
from time import sleep  # the program's own is made to return at once
from types import ModuleType
from typing import Any, NoReturn

from gridlab.errors import InputError, unknown
from gridlab.programs import protocol
from gridlab.programs.child.environment import Environments, uses_old_gym
from gridlab.programs.child.parameters import UnknownParameterError, arguments_for
from gridlab.programs.child.recorder import Recorder
from gridlab.programs.child.surroundings import make_unattended, seed_generators
from gridlab.programs.child.tracer import OwnCode, Tracer
from gridlab.programs.protocol import ProgramJob

_Failure = tuple[str, int, str]
"""The message, the line or 0, and the traceback."""


def main(folder: str) -> NoReturn:
    output = Path(folder, protocol.OUTPUT).open("a", 1, "utf-8", "backslashreplace")  # noqa: SIM115
    sys.stdout = sys.stderr = output
    _Session(pickle.loads(Path(folder, protocol.JOB).read_bytes()), Path(folder)).run()


class _Session:
    """One run of a program."""

    def __init__(self, job: ProgramJob, folder: Path) -> None:
        self._job, self._folder, self._started = job, folder, time.monotonic()
        self._own = OwnCode(job.file)
        self._recorder = Recorder(job.world.mdp, self._own.stack)
        self._tracer = Tracer(
            self._recorder, self._own, job.tracing, job.options["timeout"] / 2, self._report
        )
        self._old_gym, self._took_policy = uses_old_gym(job.all_source), False
        self._missing, self._obstacle = set[str](), ""
        self._reporting = threading.Lock()

    def run(self) -> NoReturn:
        threading.Thread(target=self._keep_time, daemon=True).start()
        try:
            result = self._execute()
        except BaseException as error:
            self._tracer.stop()
            is_done = isinstance(error, SystemExit) and not error.code and not self._job.function
            self._recorder.finish(None)
            self._report(None if is_done else self._failure(error), ended=True)
        self._tracer.stop()
        self._recorder.finish(result)
        self._report(ended=True)

    def _execute(self) -> object:
        job = self._job
        environments = Environments(job.world, job.options["seed"], self._old_gym, self._report)
        environments.replace_make()
        self._missing = make_unattended(job.all_source)
        seed_generators(job.options["seed"])
        sys.path[:0], sys.argv, sys.dont_write_bytecode = job.import_path, [job.file], True
        linecache.cache[job.file] = (len(job.source), None, job.source.splitlines(keepends=True), job.file)
        if job.pickled:
            function = pickle.loads(job.pickled)
        else:
            module = ModuleType("__program__" if job.function else "__main__")
            module.__file__, sys.modules[module.__name__] = job.file, module
            code = compile(job.source, job.file, "exec", dont_inherit=True)
            if not job.function:
                self._watch(environments)
            exec(code, vars(module))
            if not job.function:
                return None
            function = _function_of(module, job.function)
        arguments, self._took_policy = arguments_for(function, job, environments.make())
        self._watch(environments)
        return function(*arguments.args, **arguments.kwargs)

    def _watch(self, environments: Environments) -> None:
        environments.listener = self._tracer
        self._tracer.start()

    def _failure(self, error: BaseException) -> _Failure:
        if isinstance(error, InputError):
            message = f"It can't be called: {error}{'' if str(error).endswith('?') else '.'}"
            self._obstacle = message if isinstance(error, UnknownParameterError) else ""
            return message, 0, ""
        if isinstance(error, ModuleNotFoundError) and error.name:
            self._missing.add(error.name)
        if isinstance(error, FileNotFoundError):
            self._obstacle = f"It runs in an empty folder, and did not find {error.filename or 'a file'}."
        account = traceback.TracebackException.from_exception(error)
        frames = [frame for frame in account.stack if self._own.is_main_file(frame.filename)]
        line = frames[-1].lineno if frames else getattr(error, "lineno", 0)
        del account.stack[: account.stack.index(frames[0]) if frames else None]
        said = error.msg if isinstance(error, SyntaxError) else str(error)
        message = f"It raised {type(error).__name__}{': ' if said else ''}{said[:300].rstrip('.')}."
        return message, line or 0, "".join(account.format())[-10_000:]

    def _keep_time(self) -> None:
        """Report when time runs out, from a thread, since a program may catch any exception."""
        timeout = self._job.options["timeout"]
        while time.monotonic() - self._started - self._tracer.seconds < timeout:
            sleep(0.05)
        line = self._own.line(sys._current_frames().get(threading.main_thread().ident or 0))
        self._report((f"It was still running after {timeout:g} s, and was stopped.", line, ""))

    def _report(self, failure: _Failure | None = None, ended: bool = False) -> NoReturn:
        """Save all that was seen, and wait to be killed. Only the first call counts."""
        self._reporting.acquire()
        recorder, folder = self._recorder, self._folder
        complete, recorder.full = ended and not recorder.full, True
        (folder / protocol.WRITES).write_bytes(bytes(recorder.writes))
        (folder / protocol.TRANSITIONS).write_bytes(bytes(recorder.transitions))
        traced = complete and not self._tracer.gave_up
        missing = " and ".join(sorted(self._missing))
        report: dict[str, Any] = {
            "tables": recorder.listing(),
            "settings": dict(recorder.settings),
            "failure": failure,
            "complete": traced or (complete and recorder.steps > 0),
            "traced": traced,
            "took_policy": self._took_policy,
            "obstacle": f"It uses {missing}, which gridlab can't import." if missing else self._obstacle,
            "old_gym": self._old_gym,
        }
        if not sys.stdout.closed:
            sys.stdout.flush()
        draft = folder / f"{protocol.REPORT}.part"
        draft.write_text(json.dumps(report), "utf-8")
        draft.replace(folder / protocol.REPORT)
        sleep(5)
        os._exit(0)


def _function_of(module: ModuleType, name: str) -> Any:
    own = [key for key, each in vars(module).items() if getattr(each, "__module__", "") == module.__name__]
    if callable(function := getattr(module, name, None)):
        return function
    raise unknown("function", name, own) if own else InputError(f"it defines no function {name!r}")
