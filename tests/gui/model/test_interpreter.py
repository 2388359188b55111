import threading

import numba
import pytest

from gridlab.gui.model.interpreter import load_numba
from gridlab.gui.model.jobs import COMPILING, Cancelled, Job


def test_a_job_says_that_it_compiles_and_can_stop_before_that_is_done():
    def probe():
        raise NotImplementedError

    @numba.extending.overload(probe)
    def in_the_middle_of_compiling():
        said.append(threading.current_thread().wait.words)
        threading.current_thread().stop()
        return lambda: 1

    load_numba()
    said, kernel = [], numba.njit(lambda: probe())
    with pytest.raises(Cancelled):
        Job(lambda progress: kernel(), "Working").result()
    assert said[0] == COMPILING and not kernel.signatures
