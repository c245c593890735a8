"""A digest of a scorer's code, which changes when what it does may have changed.

It covers the function, and the user's own functions, classes and constants that it reaches. Comments, layout,
docstrings, the file's name, the version of Python, installed packages and files that it reads do not count.
"""

import ast
import hashlib
import inspect
import linecache
import re
import sysconfig
from collections.abc import Iterator
from functools import lru_cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_LITERALS = (str, bytes, int, float, type(None))
_WRITES = {"append", "add", "extend", "update", "setdefault", "insert", "pop", "clear"}
_DEEPEST = 50


def code_digest(scorer: object) -> str:
    return hashlib.sha256(repr(_Walk().describe(scorer, 0)).encode()).hexdigest()[:16]


class _Walk:
    def __init__(self) -> None:
        self._seen: set[int] = set()

    def describe(self, value: Any, depth: int) -> object:
        inner = partial(self.describe, depth=depth + 1)
        if isinstance(value, _LITERALS):
            return repr(value)
        if depth > _DEEPEST:
            return None
        if isinstance(value, re.Pattern):
            return value.pattern, value.flags
        if isinstance(value, list | tuple):
            return list(map(inner, value))
        if isinstance(value, set | frozenset):
            return sorted(repr(one) for one in value if isinstance(one, (*_LITERALS, tuple)))
        if isinstance(value, dict):
            return [(inner(key), inner(one)) for key, one in value.items()]
        if isinstance(value, partial):
            return inner((value.func, value.args, value.keywords))
        if isinstance(value, MethodType):
            return value.__name__, inner(value.__self__)
        if isinstance(value, staticmethod | classmethod):
            return inner(value.__func__)
        if id(value) in self._seen:
            return None
        self._seen.add(id(value))
        if isinstance(value, FunctionType) and (not depth or _is_own(value.__code__.co_filename)):
            return self._function(value, depth + 1)
        if wrapped := inspect.getattr_static(value, "__wrapped__", None):
            return inner(wrapped)
        if isinstance(value, type | FunctionType):
            return value.__qualname__, inner(_members(value)) if isinstance(value, type) else None
        members = _members(type(value))
        if depth and not members:
            return type(value).__qualname__
        written = {name for one in members.values() if isinstance(one, FunctionType) for name in _state(one)}
        fields = getattr(value, "__dict__", {}).items()
        settings = {name: one for name, one in fields if name not in written}
        return type(value).__qualname__, inner(members), inner(settings)

    def _function(self, function: FunctionType, depth: int) -> object:
        code, nodes = function.__code__, _definitions(function.__code__)
        names = set(_names(code))
        known = {name: function.__globals__[name] for name in names if name in function.__globals__}
        known |= dict(zip(code.co_freevars, map(_contents, function.__closure__ or ()), strict=True))
        for name, module in list(known.items()):
            if isinstance(module, ModuleType):
                del known[name]
                if _is_own(vars(module).get("__file__")):
                    known |= {f"{name}.{one}": vars(module)[one] for one in names if one in vars(module)}
        # pytest's rewriting of `assert` adds names that are not in the source.
        written = _state(function)
        reached = {name: known[name] for name in sorted(known) if name not in written and "@" not in name}
        defaults = function.__defaults__, function.__kwdefaults__
        text = [_shape(node) for node in nodes] or list(_bytecode(code))
        return text, self.describe(defaults, depth), self.describe(reached, depth)


def _members(kind: type) -> dict[str, Any]:
    """The methods and constants of a class of the user's own."""
    found: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        members = vars(base).items()
        own = [
            name
            for name, one in members
            if isinstance(one, FunctionType) and _is_own(one.__code__.co_filename)
        ]
        found |= {name: one for name, one in members if own and (name in own or not name.startswith("_"))}
    return found


def _contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # Not assigned yet.
        return None


def _is_own(file: str | None) -> bool:
    if not file or file.startswith(("<frozen", "<string>", sysconfig.get_path("stdlib"))):
        return False
    return "site-packages" not in file and "dist-packages" not in file


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for one in code.co_consts:
        if isinstance(one, CodeType):
            yield from _names(one)


def _bytecode(code: CodeType) -> Iterator[object]:
    """For a function with no source to be found, as at the prompt."""
    yield code.co_code, code.co_names
    for one in code.co_consts:
        if isinstance(one, CodeType):
            yield from _bytecode(one)
        else:
            yield sorted(map(repr, one)) if isinstance(one, frozenset) else repr(one)


def _definitions(code: CodeType) -> list[ast.AST]:
    linecache.checkcache(code.co_filename)
    return _functions_in("".join(linecache.getlines(code.co_filename))).get(
        (code.co_name, code.co_firstlineno), []
    )


@lru_cache(maxsize=32)
def _functions_in(source: str) -> dict[tuple[str, int], list[ast.AST]]:
    found: dict[tuple[str, int], list[ast.AST]] = {}
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            found[node.name, min(one.lineno for one in (node, *node.decorator_list))] = [node]
            node.body = node.body[ast.get_docstring(node) is not None :]
    return found


def _shape(node: object) -> object:
    """Without the empty fields that each version of Python adds, and without annotations."""
    if isinstance(node, list):
        return list(map(_shape, node))
    if isinstance(node, ast.Constant) or not isinstance(node, ast.AST):
        return repr(getattr(node, "value", node))
    fields = [(name, one) for name, one in ast.iter_fields(node) if name not in ("annotation", "returns")]
    return type(node).__name__, [(name, _shape(one)) for name, one in fields if one not in (None, [])]


def _state(function: FunctionType) -> set[str]:
    """The names that it writes to. A counter or a cache is no part of its code."""
    names: set[str] = set()
    for node in (node for one in _definitions(function.__code__) for node in ast.walk(one)):
        target: ast.AST | None = None
        if isinstance(node, ast.Global | ast.Nonlocal):
            names.update(node.names)
        elif (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)) or (
            isinstance(node, ast.Attribute) and node.attr in _WRITES
        ):
            target = node.value
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            target = None if function.__name__ in ("__init__", "__post_init__") else node
        if isinstance(target, ast.Name | ast.Attribute):
            names.add(target.id if isinstance(target, ast.Name) else target.attr)
    return names
