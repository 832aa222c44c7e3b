"""The one error that users are meant to see, and the checks that every layer shares."""

from collections.abc import Collection
from importlib import import_module
from numbers import Integral
from types import ModuleType


class DocsortError(ValueError):
    """Bad input or settings. The message names the cause; the command shows no traceback."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise DocsortError(
            f"This needs {module}, from docsort's {extra!r} extra. "
            f"Run: pip install {_requirements_of(extra)}"
        ) from error


def _requirements_of(extra: str) -> str:
    """The extra's own packages, so that the command works wherever docsort was installed from."""
    from importlib.metadata import requires

    entries = (entry.partition(";") for entry in requires("docsort") or ())
    return " ".join(f'"{name}"' for name, _, marker in entries if extra in marker)


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise DocsortError(f"Unknown {name} {value!r}. Choose from: {', '.join(choices)}.")


def check_count(name: str, value: object, minimum: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise DocsortError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
