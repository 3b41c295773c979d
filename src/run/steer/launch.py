"""Runs a student's Python program with its draws scripted and its clock and entropy pinned.
It is the program's fork server too.

usage: launch.py MAIN_FILE [ARGS...]
"""

from __future__ import annotations

import _random
import _signal  # type: ignore[import-not-found]
import atexit
import builtins
import datetime
import gc
import itertools
import math
import os
import random
import site
import sys
import time
import types

# `typing` takes longer to load than all the rest.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

CONTROL = 3
HANDSHAKE = 0x7FFFFFFF
FINEST = 1 << 31
MOST_NOTES = 2000
MOST_HELD = 64
SITE_DEPTH = 4
SECOND = 10**9
# Nobody waits this long for a program, so such a sleep blocks it.
DAY = 24 * 3600
# Loading these reads no clock and draws nothing, so the server can do it once for all runs.
PURE_MODULES = {
    *("array", "calendar", "cmath", "collections", "copy", "csv", "dataclasses", "decimal", "enum"),
    *("fractions", "functools", "heapq", "json", "locale", "operator", "pathlib", "platform", "re"),
    *("secrets", "statistics", "string", "textwrap", "typing"),
}

MAIN_FILE = sys.argv[1]
FOLDER = os.path.abspath(os.path.dirname(MAIN_FILE))
Generator = _random.Random


def note(text: str) -> None:
    os.write(CONTROL, text.encode(errors="replace") + b"\n")


def is_students(code: types.CodeType) -> bool:
    return code.co_filename == MAIN_FILE or code.co_filename.startswith(FOLDER + os.sep)


def lines_typed() -> int:
    """Since the last call. labcheck sends a byte for each."""
    os.set_blocking(CONTROL, False)
    try:
        return len(os.read(CONTROL, 4096))
    except BlockingIOError:
        return 0
    finally:
        os.set_blocking(CONTROL, True)


class Run:
    """The draws, the clock and the entropy of one run."""

    def begin(self, steering: str) -> None:
        if steering.startswith("!"):
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        clock, seed, salt, held, draws = steering.lstrip("!").split(" ")
        self.script = itertools.cycle(draws.split(",")) if draws else None
        self.held_sites = {int(number) for number in held.split(",") if number}
        self.places: dict[tuple[types.CodeType, int], int] = {}
        self.draws_noted = self.seeds_noted = self.draws_held = self.readings = 0
        self.pace = Generator(int(seed))
        self.entropy = Generator(int(seed) ^ int(salt)) if int(salt) else self.pace
        random.seed()
        self.nanoseconds = int(clock) * SECOND + self.pace.getrandbits(28)
        self.pid = 1000 + self.entropy_bits(14)

    def entropy_bits(self, count: int) -> int:
        # The clock's steps come from the same stream, and must not depend on the salt.
        plain = self.pace.getrandbits(count)
        return plain if self.entropy is self.pace else self.entropy.getrandbits(count)

    def place(self, code: types.CodeType, offset: int) -> int:
        """From Python 3.11 one call has several offsets, but one position in the source."""
        if (code, offset) not in self.places:
            position = [code.co_firstlineno, offset]
            if hasattr(code, "co_positions"):
                position = [part or 0 for part in next(itertools.islice(code.co_positions(), offset // 2, None))]
            self.places[code, offset] = hash((code.co_name, *position))
        return self.places[code, offset]

    def site(self) -> int:
        places: list[int] = []
        frame: types.FrameType | None = sys._getframe(3)
        while frame and len(places) < SITE_DEPTH:
            if is_students(frame.f_code):
                places.append(self.place(frame.f_code, frame.f_lasti))
            frame = frame.f_back
        return hash(tuple(places)) & 0xFFFFFFFF

    def draw(self, bound: int) -> tuple[tuple[int, int] | None, str | None]:
        """The scripted K and N, if any; and the end of the call's note, if it is to be logged."""
        is_logged = self.draws_noted < MOST_NOTES
        where = self.site() if is_logged or self.held_sites else 0
        if where in self.held_sites:
            self.draws_held += 1
            return (0, 1) if self.draws_held <= MOST_HELD else None, None
        call = f"{where} {bound if bound < 1 << 32 else 0}" if is_logged else None
        if not self.script:
            return None, call
        k, n = next(self.script).split("/")
        return (int(k), int(n)), call

    def log(self, k: int, n: int, call: str) -> None:
        self.draws_noted += 1
        note(f"draw {k}/{n} {call}" if n <= FINEST else f"draw {k * FINEST // n}/{FINEST} {call}")

    def sleep(self, seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        while seconds >= DAY:
            _signal.pause()
        self.nanoseconds += int(seconds * SECOND)
        self.readings = 0

    def time_ns(self) -> int:
        """Each reading moves the clock on a little, a sleep by its length, and a typed line by seconds."""
        for _ in range(lines_typed()):
            self.sleep(2 + self.pace.getrandbits(20) / (1 << 20) * 3)
        self.readings += 1
        self.nanoseconds += 1000 + self.pace.getrandbits(14) if self.readings < 1000 else SECOND // 100
        return self.nanoseconds

    def time(self) -> float:
        return self.time_ns() / SECOND


run = Run()


def steer_random() -> None:
    real_seed = random.Random.seed

    def source(generator: random.Random) -> Generator:
        return run.entropy if isinstance(generator, random.SystemRandom) else generator

    def fraction(self: random.Random) -> float:
        point, call = run.draw(0)
        if point:
            k, n = point
            # Just above K/N, so that rounding cannot take a multiple of it below a whole number.
            value = math.nextafter(math.nextafter(k / n, 1), 1) if k and n != FINEST else k / n
        else:
            value = Generator.random(source(self))
            k, n = int(value * FINEST), FINEST
        if call:
            run.log(k, n, call)
        return value

    def below(self: random.Random, bound: int, width: int | None = None) -> int:
        if not bound:
            return 0
        point, call = run.draw(bound)
        if not point:
            width = bound.bit_length() if width is None else width
            while (value := Generator.getrandbits(source(self), width)) >= bound:
                pass
            point = value, bound
        if call:
            run.log(*point, call)
        return bound * point[0] // point[1]

    def bits(self: random.Random, count: int) -> int:
        return below(self, 1 << count, count)

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        run.seeds_noted += 1
        if run.seeds_noted <= MOST_NOTES:
            note("seed")
        real_seed(self, run.entropy_bits(64) if a is None else a, version)

    for kind in (random.Random, random.SystemRandom):
        replace(kind, random=fraction, _randbelow=below, getrandbits=bits)
    replace(random.Random, seed=seed)
    shared = vars(random)["_inst"]
    replace(random, random=shared.random, getrandbits=shared.getrandbits, seed=shared.seed)


def pin_time() -> None:
    real_strftime, real_gmtime = time.strftime, time.gmtime

    def by_default_now(real: Callable[[float], Any]) -> Callable[..., Any]:
        return lambda seconds=None: real(run.time() if seconds is None else seconds)

    def now(kind: Any, tz: Any = None) -> Any:
        return kind.fromtimestamp(run.time(), tz)

    for name in ("time", "monotonic", "perf_counter", "process_time"):
        replace(time, **{name: run.time, name + "_ns": run.time_ns})
    for name in ("localtime", "gmtime", "ctime"):
        replace(time, **{name: by_default_now(getattr(time, name))})
    replace(time, sleep=run.sleep)
    replace(time, strftime=lambda form, at=None: real_strftime(form, at or real_gmtime(run.time())))
    # `today` asks time.time, which is pinned already.
    readers = {"now": classmethod(now), "utcnow": classmethod(now), "__module__": "datetime"}
    replace(datetime, datetime=type("datetime", (datetime.datetime,), readers))


def pin_system() -> None:
    real_system = os.system
    quiet = os.environ["LABCHECK_QUIET"].split(",")

    def system(command: str) -> int:
        word = "".join(itertools.takewhile(lambda letter: letter not in " >|&;.", command.strip().lower()))
        return 0 if word in quiet else real_system(command)

    def urandom(size: int) -> bytes:
        return run.entropy_bits(8 * size).to_bytes(size, "little")

    # The built-in one may read through `readline`, whose waits labcheck cannot see.
    def read_line(prompt: object = "") -> str:
        print(prompt, end="", flush=True)
        line = sys.stdin.readline()
        if not line:
            raise EOFError("EOF when reading a line")
        return line.removesuffix("\n")

    replace(os, getpid=lambda: run.pid, system=system, urandom=urandom)
    replace(random, _urandom=urandom)
    replace(builtins, input=read_line)
    # Python was started without `site`, which gives it `exit`, `quit` and `help`.
    site.setquit()
    site.sethelper()
    site.setcopyright()


def pin_locale() -> None:
    """Every locale but C is that of the United States, whichever are installed."""
    import locale

    american = {
        "currency_symbol": "$", "int_curr_symbol": "USD ", "frac_digits": 2, "int_frac_digits": 2,
        "thousands_sep": ",", "grouping": [3, 3, 0], "mon_thousands_sep": ",", "mon_grouping": [3, 3, 0],
        "mon_decimal_point": ".", "negative_sign": "-", "p_sign_posn": 1, "n_sign_posn": 1,
        "p_cs_precedes": 1, "n_cs_precedes": 1, "p_sep_by_space": 0, "n_sep_by_space": 0,
    }
    conventions = vars(locale)["_override_localeconv"]

    def setlocale(category: int, locale: object = None) -> str:
        if locale is not None:
            conventions.clear()
            conventions.update({} if locale in ("C", "POSIX") else american)
        return "en_US.UTF-8" if conventions else "C"

    replace(locale, setlocale=setlocale)


def let_int_be_integer() -> None:
    """`int.is_integer` came with 3.12. Reading a program cannot tell it from the `float` method."""
    if not hasattr(int, "is_integer"):
        gc.get_referents(vars(int))[0]["is_integer"] = lambda _: True
        sys._clear_type_cache()


def uses_locale() -> bool:
    for folder, _, names in os.walk(FOLDER):
        for name in [name for name in names if name.endswith(".py") and not os.path.islink(os.path.join(folder, name))]:
            with open(os.path.join(folder, name), "rb") as file:
                if b"setlocale" in file.read():
                    return True
    return False


def replace(owner: object, **members: object) -> None:
    for name, member in members.items():
        setattr(owner, name, member)


def report(error: BaseException) -> None:
    place, step = "", error.__traceback__
    while step:
        if is_students(step.tb_frame.f_code) and "labcheck_calls" not in step.tb_frame.f_code.co_filename:
            place = f"line {step.tb_lineno} of {os.path.basename(step.tb_frame.f_code.co_filename)}"
        step = step.tb_next
    note("crash " + "\t".join(" ".join(part.split()) for part in (type(error).__name__, str(error), place)))


def handshake(status: int) -> None:
    try:
        os.kill(HANDSHAKE, status)
    except PermissionError:
        pass


def serve() -> None:
    """Returns in each child. linux/server.rs has the protocol."""
    before = _signal.pthread_sigmask(_signal.SIG_SETMASK, _signal.valid_signals())
    try:
        while child := os.fork():
            status = os.waitpid(child, 0)[1]
            lines_typed()
            handshake(status)
    except OSError:
        os.kill(0, _signal.SIGKILL)
    handshake(0)
    _signal.pthread_sigmask(_signal.SIG_SETMASK, before)


def read_request() -> list[str]:
    length, request = int.from_bytes(os.read(CONTROL, 4), "big"), b""
    while len(request) < length:
        request += os.read(CONTROL, length - len(request))
    return request.decode().split("\0")[:-1]


def leave() -> None:
    """Taking Python apart costs more than a run. It is skipped if the program could not tell."""
    kinds = set(map(type, gc.get_objects()))
    if "threading" in sys.modules or atexit._ncallbacks() or any(hasattr(kind, "__del__") for kind in kinds):
        return
    try:
        for stream in (sys.stdout, sys.stderr, sys.__stdout__):
            if stream:
                stream.flush()
    except (OSError, ValueError, AttributeError):
        return
    os._exit(0)


def main() -> None:
    del sys.argv[0]
    steer_random()
    pin_time()
    pin_system()
    let_int_be_integer()
    if uses_locale():
        pin_locale()
    with open(MAIN_FILE, encoding="utf-8") as file:
        code = compile(file.read(), MAIN_FILE, "exec", dont_inherit=True)
    # Another file of the student's could have the name of a module that these load.
    if sum(not entry.is_symlink() for entry in os.scandir(FOLDER)) == 1:
        for name in sorted(PURE_MODULES.intersection(code.co_names)):
            __import__(name)
    sys.path[0] = FOLDER
    # A child's collector then looks at the child's own objects alone.
    gc.freeze()
    # Not before: what a frozen module holds is never finalised, and an open file never flushed.
    program = types.ModuleType("__main__")
    program.__file__ = MAIN_FILE
    sys.modules["labcheck"], sys.modules["__main__"] = sys.modules["__main__"], program
    steering = os.environ["LABCHECK_STEERING"]
    if steering == "serve":
        serve()
        steering, *sys.argv[1:] = read_request()
    run.begin(steering)
    try:
        exec(code, vars(program))  # noqa: S102
    except SystemExit as stop:
        if not isinstance(stop.code, (int, type(None))):
            raise
        note(f"exit {int(stop.code or 0)}")
    except Exception as error:  # noqa: BLE001
        report(error)
        # Python would wait for the other threads, and the crash be taken for a block.
        if "threading" in sys.modules and sys.modules["threading"].active_count() > 1:
            sys.stdout.flush()
            os._exit(1)
    leave()


main()
