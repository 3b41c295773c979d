"""Loads a student's definitions without running their program, and then makes a call or runs a driver.

judge/checks/calls reads the lines that a call prints.
"""

from __future__ import annotations

import ast
import builtins
import collections
import contextlib
import importlib.abc
import importlib.machinery
import importlib.util
import io
import json
import os
import sys
import types
from collections.abc import ItemsView, Iterator, KeysView, ValuesView

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = sys.path[0]
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
MUTABLE = (list, dict, set, bytearray, collections.deque)
DEEPEST = 20


class Asked(BaseException):
    """The student's top level wants input."""


def refuse_input(*_: object) -> str:
    raise Asked


def names_used(code: types.CodeType) -> set[str]:
    return set(code.co_names).union(*(names_used(inner) for inner in code.co_consts if isinstance(inner, types.CodeType)))


def names_changed(statement: ast.AST, functions: dict[str, ast.FunctionDef], is_top: bool = True) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and is_top:
            yield node.id
        elif isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.value, ast.Name):
            yield node.value.id
        elif isinstance(node, ast.Global):
            yield from node.names
        elif isinstance(node, (ast.FunctionDef, ast.ClassDef, ast.alias)) and is_top:
            yield getattr(node, "asname", None) or node.name
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in functions and is_top:
            function = functions[node.func.id]
            own = {inner.id for inner in ast.walk(function) if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store)}
            own -= {name for inner in ast.walk(function) if isinstance(inner, ast.Global) for name in inner.names}
            own |= {argument.arg for argument in function.args.args}
            yield from set(names_changed(function, functions, False)) - own


def needed(body: list[ast.stmt], path: str, wanted: set[str]) -> list[types.CodeType]:
    """The definitions, and the statements that set up a variable which those use."""
    codes = [compile(ast.Module([statement], []), path, "exec", dont_inherit=True) for statement in body]
    functions = {statement.name: statement for statement in body if isinstance(statement, ast.FunctionDef)}
    asking = {"input", "stdin", "main"}
    for _ in functions:
        asking |= {name for name, function in functions.items() if asking & names_used(codes[body.index(function)])}
    kept = {at for at, statement in enumerate(body) if isinstance(statement, DEFINITIONS)}
    modules = {name.asname or name.name for statement in body if isinstance(statement, ast.Import) for name in statement.names}
    changes = [set(names_changed(statement, functions)) - modules for statement in body]
    while True:
        used = wanted.union(*(names_used(codes[at]) for at in kept))
        more = {
            at
            for at, changed in enumerate(changes)
            if changed & used and not changed & functions.keys() and not asking & set(codes[at].co_names)
        }
        if more <= kept:
            return [codes[at] for at in sorted(kept)]
        kept |= more


class Definitions(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports the student's files. A module that `tree` asks for, and that is nowhere, is the first of them."""

    def __init__(self, files: list[str], tree: ast.Module, words: set[str]) -> None:
        self.files, self.words = [os.path.join(FOLDER, file) for file in files], words
        self.imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
        self.imported |= {name.name for node in ast.walk(tree) if isinstance(node, ast.Import) for name in node.names}

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        found = importlib.machinery.PathFinder.find_spec(name, path)
        if found is None and name in self.imported:
            return importlib.util.spec_from_file_location(name, self.files[0], loader=self)
        if found and (found.origin or "").startswith(FOLDER + os.sep):
            found.loader = self
        return found

    def exec_module(self, module: types.ModuleType) -> None:
        path = module.__file__ or ""
        with open(path, encoding="utf-8") as file:
            body = ast.parse(file.read(), path).body
        # A module that the student's own files import may hold nothing but settings.
        wanted = self.words if path in self.files else {node.id for part in body for node in ast.walk(part) if isinstance(node, ast.Name)}
        ask, builtins.input = builtins.input, refuse_input
        try:
            for code in needed(body, path, wanted):
                with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(Exception, SystemExit, Asked):
                    exec(code, vars(module))  # noqa: S102
        finally:
            builtins.input = ask

    def names(self) -> dict[str, Any]:
        names: dict[str, Any] = {}
        for number, path in enumerate(reversed(self.files)):
            name = os.path.splitext(os.path.basename(path))[0]
            if name not in sys.modules or getattr(sys.modules[name], "__file__", None) != path:
                name = f"student_{number}" if name in sys.modules else name
                sys.modules[name] = types.ModuleType(name)
                sys.modules[name].__file__ = path
                self.exec_module(sys.modules[name])
            names.update(vars(sys.modules[name]))
        return names


def show(value: Any, depth: int = 0) -> str:
    if depth > DEEPEST:
        return "..."
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if value is None or isinstance(value, (int, float, complex, bytes, bytearray)):
        return repr(value)
    if isinstance(value, dict):
        return "{" + ", ".join(sorted(f"{show(key, depth + 1)}: {show(item, depth + 1)}" for key, item in value.items())) + "}"
    if isinstance(value, (set, frozenset)):
        return "{" + ", ".join(sorted(show(item, depth + 1) for item in value)) + "}" if value else "set()"
    if isinstance(value, (list, tuple, range, collections.deque, Iterator, KeysView, ValuesView, ItemsView)):
        items = ", ".join(show(item, depth + 1) for item in value)
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if type(value).__module__ == "numpy":
        return show(value.tolist(), depth + 1)
    return str(value) if type(value).__module__ in ("decimal", "fractions", "datetime") else "<object>"


def call(code: str, tree: ast.Module, names: dict[str, Any]) -> None:
    watched: dict[str, Any] = {}
    variables: list[str] = []

    def watch(argument: Any) -> Any:
        if isinstance(argument, MUTABLE):
            label = f"argument {len(watched) + 1}"
            watched[label] = argument
            print(f"◀ {label} is {show(argument)}")
        return argument

    def tell(name: str, verb: str) -> None:
        # To show a generator would use it up.
        if name in names and not isinstance(names[name], Iterator):
            print(f"◀ {name} {verb} {show(names[name])}")

    names["labcheck_watch"] = watch
    for statement in tree.body:
        print("▶", " ".join((ast.get_source_segment(code, statement) or "").split()), flush=True)
        for node in [node for node in ast.walk(statement) if isinstance(node, ast.Call)]:
            for at, given in enumerate(node.args):
                if isinstance(given, (ast.List, ast.Dict, ast.Set)):
                    node.args[at] = ast.Call(ast.Name("labcheck_watch", ast.Load()), [given], [])
        ast.fix_missing_locations(statement)
        try:
            if isinstance(statement, ast.Expr):
                result = show(eval(compile(ast.Expression(statement.value), "call", "eval"), names))
                print("◀ returns", result)
            else:
                exec(compile(ast.Module([statement], []), "call", "exec"), names)  # noqa: S102
        except Exception as error:
            step = error.__traceback__
            while step and not is_students(step.tb_frame.f_code):
                step = step.tb_next
            # The call itself is at fault: a name is missing, or the arguments do not fit.
            if not step or isinstance(error, (MemoryError, RecursionError)):
                raise
            print("◀ raises", " < ".join(kind.__name__ for kind in type(error).__mro__[:-2]) + ":", show(str(error)))
            if not isinstance(statement, ast.Expr):
                break
        if isinstance(statement, ast.Assign):
            for name in [node.id for target in statement.targets for node in ast.walk(target) if isinstance(node, ast.Name)]:
                tell(name, "is")
                variables += [] if name in variables else [name]
    for name in variables:
        tell(name, "ends as")
    for label, argument in watched.items():
        print(f"◀ {label} ends as {show(argument)}")


def is_students(code: types.CodeType) -> bool:
    return code.co_filename.startswith(FOLDER + os.sep)


def start(files: list[str], words: list[str], calls: dict[str, str], driver: list[str]) -> None:
    """`driver` is its name and its text, or nothing."""
    name, code = driver or ("call", calls[sys.argv.pop(1)])
    tree = ast.parse(code, name)
    definitions = Definitions(files, tree, set(words))
    sys.path[1:1] = [os.path.dirname(file) for file in definitions.files]
    sys.meta_path.insert(sys.meta_path.index(importlib.machinery.PathFinder), definitions)
    if driver:
        path = os.path.join(FOLDER, name)
        exec(compile(tree, path, "exec", dont_inherit=True), {"__name__": "__main__", "__file__": path})  # noqa: S102
    else:
        call(code, tree, definitions.names())
