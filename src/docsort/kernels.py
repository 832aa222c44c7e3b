"""The one way hot loops are compiled: serial, GIL-free and cached on disk."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from docsort.progress import stage

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function, **options: Any) -> Function:
    compiler = partial(
        numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options
    )
    try:
        return cast(Function, compiler(cache=True)(function))
    except RuntimeError:  # No writable cache folder anywhere: compile on every run.
        return cast(Function, compiler()(function))


def kernel(function: Function) -> Function:
    """Compile a loop. The cache sees edits to its own file only: call no kernel from another."""
    return _compile(function)


def vector_kernel(function: Function) -> Function:
    """A kernel whose float sums may be reordered, so that they can use SIMD lanes."""
    return _compile(function, fastmath={"reassoc", "contract"})


class _AnnounceCompilation(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("docsort."):
            stage("Compiling for this machine (first use only)")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _AnnounceCompilation())
