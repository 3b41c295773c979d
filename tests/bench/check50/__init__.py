"""Checks of the same extent as the shell loop's, typed line by line. ASSIGNMENT picks them."""

import os
from pathlib import Path

import check50

ASSIGNMENT = os.environ["ASSIGNMENT"]
RUNS, LINES, LAST_WORDS = {
    "gettysburg-5": (8, "H T H T H T H T H", "5,?365"),
    "mercenary-7": (6, "1500 6 900 3 4 5 400 2 100 5 12 13", "UUKHAI"),
    "mastermind": (0, "", ""),
}[ASSIGNMENT]
IS_JAVA = ASSIGNMENT == "mercenary-7"


@check50.check()
def builds():
    """builds"""
    check50.run("javac *.java" if IS_JAVA else "g++ -o game *.cpp").exit(0, timeout=60)


def add_run(name):
    def play():
        command = "./game"
        if IS_JAVA:
            main = next(file for file in Path().glob("*.java") if b"void main" in file.read_bytes())
            command = f"java {main.stem} Ada Bram"
        program = check50.run(command)
        for line in LINES.split():
            program.stdin(line)
        program.stdout(LAST_WORDS).kill()

    play.__name__ = play.__qualname__ = play.__doc__ = name
    globals()[name] = check50.check(builds)(play)


for number in range(RUNS):
    add_run(f"run_{number}")
