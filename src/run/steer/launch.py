"""Runs a student's Python program with its draws scripted and its clock and entropy pinned.

usage: launch.py MAIN_FILE [ARGS...]
"""

import _random
import builtins
import datetime
import itertools
import os
import random
import re
import signal
import sys
import time
import types
from collections.abc import Callable
from typing import Any

CONTROL = 3
FINEST = 1 << 31
MOST_NOTES = 2000
SECOND = 10**9
# Nobody waits this long for a program, so such a sleep blocks it.
DAY = 24 * 3600

entropy = random.Random(int(os.environ["LABCHECK_ENTROPY"]))
entropy_bits = types.MethodType(_random.Random.getrandbits, entropy)


def note(text: str) -> None:
    os.write(CONTROL, text.encode(errors="replace") + b"\n")


def steer_random() -> None:
    points = [draw.split("/") for draw in os.environ["LABCHECK_DRAWS"].split(",") if draw]
    script = itertools.cycle([(int(k), int(n)) for k, n in points])
    draws, seeds = itertools.count(), itertools.count()
    real_seed = random.Random.seed

    def noted(k: int, n: int) -> tuple[int, int]:
        if next(draws) < MOST_NOTES:
            note(f"draw {k}/{n}" if n <= FINEST else f"draw {k * FINEST // n}/{FINEST}")
        return k, n

    def source(generator: random.Random) -> random.Random:
        return entropy if isinstance(generator, random.SystemRandom) else generator

    def fraction(self: random.Random) -> float:
        if points:
            k, n = noted(*next(script))
            return k / n
        value = _random.Random.random(source(self))
        noted(int(value * FINEST), FINEST)
        return value

    def below(self: random.Random, bound: int) -> int:
        if points:
            k, n = noted(*next(script))
            return bound * k // n
        while (value := _random.Random.getrandbits(source(self), bound.bit_length())) >= bound > 0:
            pass
        return noted(value, bound)[0] if bound else 0

    def bits(self: random.Random, count: int) -> int:
        return below(self, 1 << count)

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        if next(seeds) < MOST_NOTES:
            note("seed")
        real_seed(self, entropy_bits(64) if a is None else a, version)

    for kind in (random.Random, random.SystemRandom):
        replace(kind, random=fraction, _randbelow=below, getrandbits=bits)
    replace(random.Random, seed=seed)
    shared = vars(random)["_inst"]
    replace(random, random=shared.random, getrandbits=shared.getrandbits, seed=shared.seed)
    shared.seed()


class Clock:
    """Each reading moves it on a little, a sleep by its length, and a typed line by seconds."""

    def __init__(self) -> None:
        self.nanoseconds: int = int(os.environ["LABCHECK_CLOCK"]) * SECOND + entropy_bits(28)
        self.readings = 0

    def sleep(self, seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        while seconds >= DAY:
            signal.pause()
        self.nanoseconds += int(seconds * SECOND)
        self.readings = 0

    def read_ns(self) -> int:
        try:
            os.set_blocking(CONTROL, False)
            for _ in os.read(CONTROL, 4096):
                self.sleep(2 + entropy_bits(20) / (1 << 20) * 3)
        except BlockingIOError:
            pass
        finally:
            os.set_blocking(CONTROL, True)
        self.readings += 1
        self.nanoseconds += 1000 + entropy_bits(14) if self.readings < 1000 else SECOND // 100
        return self.nanoseconds

    def read(self) -> float:
        return self.read_ns() / SECOND


def pin_time() -> None:
    clock = Clock()
    real_strftime, real_gmtime = time.strftime, time.gmtime

    def by_default_now(real: Callable[[float], Any]) -> Callable[..., Any]:
        return lambda seconds=None: real(clock.read() if seconds is None else seconds)

    def now(kind: Any, tz: Any = None) -> Any:
        return kind.fromtimestamp(clock.read(), tz)

    for name in ("time", "monotonic", "perf_counter", "process_time"):
        replace(time, **{name: clock.read, name + "_ns": clock.read_ns})
    for name in ("localtime", "gmtime", "ctime"):
        replace(time, **{name: by_default_now(getattr(time, name))})
    replace(time, sleep=clock.sleep)
    replace(time, strftime=lambda form, at=None: real_strftime(form, at or real_gmtime(clock.read())))
    # `today` asks time.time, which is pinned already.
    readers = {"now": classmethod(now), "utcnow": classmethod(now)}
    replace(datetime, datetime=type("datetime", (datetime.datetime,), readers))


def pin_system() -> None:
    pid, real_system = 1000 + entropy_bits(14), os.system
    quiet = os.environ["LABCHECK_QUIET"].split(",")

    def system(command: str) -> int:
        return 0 if re.split(r"[ >|&;.]", command.strip().lower())[0] in quiet else real_system(command)

    # The built-in one may read through `readline`, whose waits labcheck cannot see.
    def read_line(prompt: object = "") -> str:
        print(prompt, end="", flush=True)
        line = sys.stdin.readline()
        if not line:
            raise EOFError("EOF when reading a line")
        return line.removesuffix("\n")

    replace(os, getpid=lambda: pid, system=system)
    replace(os, urandom=lambda size: entropy_bits(8 * size).to_bytes(size, "little"))
    replace(builtins, input=read_line)


def replace(owner: object, **members: object) -> None:
    for name, member in members.items():
        setattr(owner, name, member)


def report(error: BaseException, folder: str) -> None:
    place, step = "", error.__traceback__
    while step:
        file = os.path.abspath(step.tb_frame.f_code.co_filename)
        if file.startswith(folder + os.sep):
            place = f"line {step.tb_lineno} of {os.path.basename(file)}"
        step = step.tb_next
    note("crash " + "\t".join(" ".join(part.split()) for part in (type(error).__name__, str(error), place)))


def main() -> None:
    del sys.argv[0]
    folder = sys.path[0] = os.path.abspath(os.path.dirname(sys.argv[0]))
    steer_random()
    pin_time()
    pin_system()
    program = types.ModuleType("__main__")
    program.__file__ = sys.argv[0]
    sys.modules["labcheck"], sys.modules["__main__"] = sys.modules["__main__"], program
    with open(sys.argv[0], encoding="utf-8") as file:
        source = file.read()
    try:
        exec(compile(source, sys.argv[0], "exec"), vars(program))  # noqa: S102
    except Exception as error:  # noqa: BLE001
        report(error, folder)
        # Python would wait for the other threads, and the crash be taken for a block.
        if "threading" in sys.modules and sys.modules["threading"].active_count() > 1:
            sys.stdout.flush()
            os._exit(1)


main()
