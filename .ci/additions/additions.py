"""Prints Python's rows of src/build/additions.txt.

usage: additions.py PYTHON...    (each release from the oldest that labcheck takes, in order)
"""

import importlib
import inspect
import itertools
import json
import subprocess
import sys

MODULES = """argparse array bisect builtins calendar cmath collections collections.abc contextlib copy csv dataclasses
    datetime decimal enum fractions functools getpass glob heapq itertools json math operator os.path pathlib pprint
    random re secrets shutil statistics string textwrap time typing unicodedata uuid warnings"""
CLASSES = """builtins.bytes builtins.dict builtins.float builtins.int builtins.list builtins.set builtins.str
    builtins.Exception collections.Counter collections.deque datetime.date datetime.datetime datetime.time
    decimal.Decimal fractions.Fraction pathlib.Path random.Random"""


def keywords(function: object) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return []
    return [own.name for own in parameters if own.kind in (own.POSITIONAL_OR_KEYWORD, own.KEYWORD_ONLY)]


def members(owner: object) -> list[str]:
    """A function of a module that is written in Python is there as NAME(KEYWORD) too."""
    names = [name for name in getattr(owner, "__all__", dir(owner)) if not name.startswith("_")]
    functions = [name for name in names if inspect.ismodule(owner) and inspect.isfunction(getattr(owner, name, None))]
    return names + [f"{name}({word})" for name in functions for word in keywords(getattr(owner, name))]


def describe() -> dict[str, list[str]]:
    names = {name: members(importlib.import_module(name)) for name in MODULES.split()}
    for name in CLASSES.split():
        module, kind = name.split(".")
        owner = getattr(sys.modules[module], kind)
        names[name] = [member for member in members(owner) if callable(getattr(owner, member))]
    return names


def main() -> None:
    if len(sys.argv) == 1:
        print(json.dumps([sys.version_info.minor, describe()]))
        return
    releases = [json.loads(subprocess.check_output([python, "-W", "ignore", __file__])) for python in sys.argv[1:]]
    for (_, before), (minor, now) in itertools.pairwise(releases):
        for owner, names in now.items():
            added = set(names) - set(before[owner])
            kept = sorted(name for name in added if "(" not in name or name.split("(")[0] not in added)
            if kept:
                print("python", f"3.{minor}", owner, *kept)


main()
