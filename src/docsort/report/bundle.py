"""The front end's ES modules as one script, since a page in one file has nothing to import from.

Each module keeps its own scope. Two forms are understood: `import { a, b } from "./file.js";`,
and `export` before a function, a class or a constant. Any other stops the script from parsing.
"""

import json
import posixpath
import re
from collections.abc import Callable
from graphlib import TopologicalSorter

_IMPORT = re.compile(r'^import (\{[\w\s,]+\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:(?:async )?function\*?|class|const) (\w+))", re.MULTILINE)


def bundle(entry: str, read: Callable[[str], str]) -> str:
    """The module `entry` after those that it needs. `read` gives the source at a path."""
    sources: dict[str, str] = {}
    imports: dict[str, list[str]] = {}
    waiting = [entry]
    while waiting:
        if (path := waiting.pop()) not in sources:
            sources[path] = read(path)
            imports[path] = [_resolve(path, name) for _, name in _IMPORT.findall(sources[path])]
            waiting += imports[path]
    order = TopologicalSorter(imports).static_order()
    return "const modules = {};\n" + "".join(_scoped(path, sources[path]) for path in order)


def _scoped(path: str, source: str) -> str:
    """A module as a block that takes its imports from `modules` and leaves its exports there."""

    def slot(path: str) -> str:
        return f"modules[{json.dumps(path)}]"

    exports = ", ".join(_EXPORT.findall(source))
    source = _IMPORT.sub(lambda m: f"const {m[1]} = {slot(_resolve(path, m[2]))};", source)
    return f"{{\n{_EXPORT.sub('', source)}{slot(path)} = {{ {exports} }};\n}}\n"


def _resolve(importer: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
