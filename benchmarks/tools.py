"""What the suites share."""

import gc
import math
import os
import subprocess
import sys
from time import perf_counter


def needs_data(part):
    """Mark a part that reads the folder given as `--data`."""
    part.needs_data = True
    return part


def race(runners, rounds):
    """Run each in turn, check that their answers agree, and return their best times."""
    best, answers = dict.fromkeys(runners, math.inf), []
    for _ in range(rounds):
        for name, run in runners.items():
            gc.collect()
            began = perf_counter()
            answers.append(run())
            best[name] = min(best[name], perf_counter() - began)
    assert math.isclose(min(answers), max(answers)), answers
    return best


def python(arguments, cache=None):
    """Run Python as a user would, and return what it prints."""
    env = os.environ | ({"ESTRELLA_CACHE": cache} if cache else {})
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=env, check=True, capture_output=True, text=True)
    return done.stdout


def with_peak_memory(arguments, cache=None):
    """Run Python, and return what it prints and the most bytes that it held."""
    # A process inherits its parent's peak, so it needs a small parent.
    parent = (
        "import resource, subprocess, sys;"
        "subprocess.run([sys.executable, *sys.argv[1:]], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    *output, peak = python(["-c", parent, *arguments], cache).splitlines()
    return "\n".join(output), int(peak) * (1 if sys.platform == "darwin" else 1024)


def command_seconds(arguments, cache):
    """Return the time that `estrella` takes, start-up included."""
    began = perf_counter()
    python(["-m", "estrella", *arguments], cache)
    return perf_counter() - began
