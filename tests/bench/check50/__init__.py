"""Checks of the same extent as the shell loop's, typed line by line. ASSIGNMENT is a
built-in's id, or the path of a lab's cases.tsv."""

import os
import re
from pathlib import Path

import check50

ASSIGNMENT = os.environ["ASSIGNMENT"]
RUNS, LINES, LAST_WORDS = {
    "gettysburg-5": (8, "H T H T H T H T H", "5,?365"),
    "mercenary-7": (6, "1500 6 900 3 4 5 400 2 100 5 12 13", "UUKHAI"),
    "mastermind": (0, "", ""),
}.get(ASSIGNMENT, (0, "", ""))
IS_JAVA = ASSIGNMENT == "mercenary-7"


@check50.check()
def builds():
    """builds"""
    commands = {".java": "javac *.java", ".py": "python3 -m py_compile *.py", ".cpp": "g++ -o game *.cpp"}
    suffix = next(suffix for suffix in commands if any(Path().glob(f"*{suffix}")))
    check50.run(commands[suffix]).exit(0, timeout=60)


def command():
    for script in Path().glob("*.py"):
        return f"python3 {script}"
    for source in Path().glob("*.java"):
        head, main, _ = source.read_text(errors="replace").partition("void main")
        if main:
            return "java " + re.findall(r"\bclass (\w+)", head)[0]
    return "./game"


def add_run(name, lines, last_words, waits_for_prompts):
    def play():
        program = check50.run(command() + (" Ada Bram" if IS_JAVA else ""))
        for line in lines:
            program.stdin(line, prompt=waits_for_prompts)
        program.stdout(last_words).kill()

    play.__name__ = play.__qualname__ = play.__doc__ = name
    globals()[name] = check50.check(builds)(play)


for number in range(RUNS):
    add_run(f"run_{number}", LINES.split(), LAST_WORDS, True)

# A lab's typed cases. Some of its programs never prompt, and none has words to wait for, so this
# only types the lines and waits for any output: the least that check50 could do.
if ASSIGNMENT.endswith(".tsv"):
    for number, row in enumerate(Path(ASSIGNMENT).read_text().splitlines()[1:]):
        add_run(f"case_{number}", row.split("\t")[2].split("|"), r"\w", False)
