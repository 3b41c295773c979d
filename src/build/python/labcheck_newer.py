"""Finds what a program uses of a newer Python, where this one would find out only by running into it."""

from __future__ import annotations

import ast
import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    # Where, what, and the minor version that it needs.
    Need = tuple[ast.stmt | ast.expr, str, int]

NO_OWNER = "-"
PLAIN_TYPES = (bytes, dict, float, int, list, set, str, tuple)
# Code under one of these looks before it leaps.
PRECAUTIONS = {"AttributeError", "ImportError", "ModuleNotFoundError", "TYPE_CHECKING", "hasattr", "version_info"}


def read_lacking() -> dict[tuple[str, str], int]:
    with open(os.path.join(os.path.dirname(__file__), "lacking.txt"), encoding="utf-8") as file:
        return {(owner, name): int(minor) for owner, name, minor in map(str.split, file)}


LACKING = read_lacking()


def names_bound(tree: ast.AST) -> set[str]:
    """Every variable, attribute, parameter, definition and import, in any scope."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(getattr(node, "ctx", None), ast.Store):
            names.add(getattr(node, "id", None) or getattr(node, "attr", ""))
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.split(".")[0])
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        else:
            names.add(getattr(node, "name", None) or "")
    return names


def words_in(tree: ast.AST) -> set[str]:
    return {getattr(node, "id", None) or getattr(node, "attr", "") for node in ast.walk(tree)}


def guarded(tree: ast.Module) -> set[ast.AST]:
    """The code that is ready for an older Python."""
    nodes: set[ast.AST] = set()
    for node in ast.walk(tree):
        conditions = []
        if isinstance(node, ast.Try):
            conditions = [handler.type for handler in node.handlers if handler.type]
            nodes.update(statement for statement in node.body if isinstance(statement, (ast.Import, ast.ImportFrom)))
        elif isinstance(node, (ast.If, ast.IfExp)):
            conditions = [node.test]
        if any(words_in(condition) & PRECAUTIONS for condition in conditions):
            nodes.update(ast.walk(node))
    return nodes


def is_here(module: str, name: str) -> bool:
    """The table also lists names that were there before they were made public."""
    return hasattr(__import__(module, fromlist=["_"]), name)


class Library:
    """One file's use of the standard library."""

    def __init__(self, tree: ast.Module, own_modules: set[str], own_names: set[str]) -> None:
        self.tree, self.own_modules, self.own_names = tree, own_modules, own_names
        self.imported: dict[str, str] = {}
        self.starred = ["builtins"]
        self.words = words_in(tree)
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    root = alias.name.split(".")[0]
                    self.imported[alias.asname or root] = alias.name if alias.asname else root
            elif isinstance(node, ast.ImportFrom):
                module = "." * node.level + (node.module or "")
                self.starred += [module for alias in node.names if alias.name == "*"]
                self.imported.update({alias.asname or alias.name: f"{module}.{alias.name}" for alias in node.names})

    def meanings(self, node: ast.expr) -> list[str]:
        """The full names that it may stand for."""
        if isinstance(node, ast.Attribute):
            return [f"{owner}.{node.attr}" for owner in self.meanings(node.value)]
        if not isinstance(node, ast.Name):
            return []
        if node.id in self.imported:
            return [self.imported[node.id]]
        is_own = node.id in self.own_names or not self.own_modules.isdisjoint(self.starred)
        return [] if is_own else [f"{module}.{node.id}" for module in self.starred]

    def release_of(self, full_name: str) -> int:
        """0 unless it is lacking."""
        owner, _, name = full_name.rpartition(".")
        if full_name.split(".")[0] in self.own_modules:
            return 0
        minor = LACKING.get((owner, name), 0)
        if minor and owner.islower() and "." not in owner and is_here(owner, name):
            return 0
        return minor or LACKING.get((NO_OWNER, full_name), 0)

    def release_of_method(self, receiver: ast.expr, name: str) -> int:
        """A value's class is not known, so only a name that can mean nothing else counts."""
        method = name.split("(")[0]
        is_common = method == name and any(hasattr(kind, name) for kind in PLAIN_TYPES)
        if is_common or method in self.own_names or self.meanings(receiver):
            return 0
        for (owner, added), minor in LACKING.items():
            module, _, kind = owner.partition(".")
            if added == name and (module == "builtins" and kind or kind[:1].isupper() and kind in self.words):
                return minor
        return 0

    def uses(self, node: ast.expr, keyword: str = "") -> Iterator[Need]:
        for meaning in self.meanings(node):
            yield node, f"`{meaning.removeprefix('builtins.')}{keyword}`", self.release_of(meaning + keyword)

    def calls(self, call: ast.Call) -> Iterator[Need]:
        keywords = [f"({keyword.arg})" for keyword in call.keywords]
        for keyword in keywords:
            yield from self.uses(call.func, keyword)
        if isinstance(call.func, ast.Attribute):
            for name in [call.func.attr + keyword for keyword in ["", *keywords]]:
                yield call, f"`{name}`", self.release_of_method(call.func.value, name)

    def needs(self) -> Iterator[Need]:
        optional = guarded(self.tree)
        for node in [node for node in ast.walk(self.tree) if node not in optional]:
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                module = getattr(node, "module", None)
                names = [f"{module}.{alias.name}" if module else alias.name for alias in node.names]
                yield from ((node, f"`{name}`", self.release_of(name)) for name in [module or "", *names])
            elif isinstance(node, ast.Attribute) or (isinstance(node, ast.Name) and node.id not in self.imported):
                yield from self.uses(node)
            elif isinstance(node, ast.Call):
                yield from self.calls(node)


def annotations_of(statement: ast.stmt) -> list[ast.expr]:
    if isinstance(statement, ast.AnnAssign):
        return [statement.annotation]
    if not isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return []
    parameters = [node.annotation for node in ast.walk(statement.args) if isinstance(node, ast.arg)]
    return [annotation for annotation in [*parameters, statement.returns] if annotation]


def early_annotations(body: list[ast.stmt], known: set[str], defined: set[str]) -> Iterator[Need]:
    """Before 3.14 an annotation is evaluated where it stands, so its names must exist by then."""
    known = set(known)
    for statement in body:
        if isinstance(statement, ast.ClassDef):
            yield from early_annotations(statement.body, known, defined)
        for node in [node for annotation in annotations_of(statement) for node in ast.walk(annotation)]:
            # After `import *`, a name that the file never defines may well exist.
            if isinstance(node, ast.Name) and node.id not in known and ("*" not in known or node.id in defined):
                yield node, f"an annotation that names `{node.id}` before it is defined", 14
            elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
                yield union(node)
        known |= names_bound(statement)


def union(node: ast.BinOp) -> Need:
    sides = [side.value if isinstance(side, ast.Constant) else side for side in (node.left, node.right)]
    if any(isinstance(side, str) for side in sides) and not any(isinstance(side, ast.Subscript) for side in sides):
        return node, "`|` with a type in quotes", 14
    return node, "`|` between types", 10


def newer_uses(tree: ast.Module, own_modules: set[str], own_names: set[str]) -> list[Need]:
    needs = list(Library(tree, own_modules, own_names).needs())
    futures = [alias.name for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__" for alias in node.names]
    if "annotations" not in futures:
        needs += early_annotations(tree.body, {*dir(builtins), "exit", "quit", "help"}, names_bound(tree))
    return [need for need in needs if need[2] > sys.version_info.minor]
