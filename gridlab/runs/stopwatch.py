"""The clock by which a run's work is timed."""

import sys
import time

work_seconds = time.perf_counter if sys.platform == "win32" else time.thread_time
"""The thread's own time leaves out its waits for other threads, but on Windows it ticks only every 16 ms."""
