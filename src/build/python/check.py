"""Stands in for a compiler: prints each file's syntax error, what needs a newer Python, and each import that is not installed.

usage: check.py MAIN_FILE [FILE...]
"""

import ast
import os
import sys

from labcheck_newer import names_bound, newer_uses


def missing_imports(tree: ast.Module, own: set[str]) -> list[tuple[int, str]]:
    """Only imports at the top level count: one inside `try` or `if` is optional."""
    wanted = []
    for statement in tree.body:
        if isinstance(statement, ast.Import):
            wanted += [(statement.lineno, alias.name) for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            wanted.append((statement.lineno, statement.module))
    roots = [(line, name.split(".")[0]) for line, name in wanted]
    return [(line, name) for line, name in roots if name not in own and not is_installed(name)]


def is_installed(name: str) -> bool:
    return name in sys.modules or any(finder.find_spec(name, None) for finder in sys.meta_path)


def parse(file: str) -> ast.Module:
    """A file with an error gives an empty module."""
    try:
        with open(file, encoding="utf-8") as source:
            tree = ast.parse(source.read(), file)
        compile(tree, file, "exec")
    except SyntaxError as error:
        print(f"{file}:{error.lineno or 1}:{error.offset or 1}: error: {error.msg}")
    except (ValueError, RecursionError, MemoryError) as error:
        print(f"{file}:1:1: error: {error}")
    else:
        if file == sys.argv[1] and not tree.body:
            print(f"{file}:1:1: error: the program has no statements")
        return tree
    return ast.Module([], [])


def why_missing(name: str) -> str:
    import difflib  # Slow to load, and seldom needed.

    meant = difflib.get_close_matches(name.lower(), getattr(sys, "stdlib_module_names", ()), n=1, cutoff=0.8)
    if meant and meant != [name]:
        return f"there is no module '{name}'; did you mean '{meant[0]}'?"
    return f"the module '{name}' is not installed here"


def main() -> None:
    own = {os.path.splitext(part)[0] for file in sys.argv[1:] for part in file.split("/")}
    trees = {file: parse(file) for file in sys.argv[1:]}
    own_names = {name for tree in trees.values() for name in names_bound(tree)}
    for file, tree in trees.items():
        needs = newer_uses(tree, own, own_names)
        for node, what, minor in needs:
            print(f"{file}:{node.lineno}:{node.col_offset + 1}: error: {what} is new in Python 3.{minor}")
        for line, name in missing_imports(tree, own):
            if all(node.lineno != line for node, _, _ in needs):
                print(f"{file}:{line}:1: error: {why_missing(name)}")


main()
