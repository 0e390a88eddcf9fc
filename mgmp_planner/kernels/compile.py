"""The three ways a function is compiled, and a disk cache that notices changes to callees.

`kernel`  is called from Python. It releases the GIL.
`helper`  is inlined into its callers.
`linked`  is compiled once and called through a symbol, so that a large routine is not optimised again in each caller.
          Its annotations give its signature: scalars and pointers only.
"""

import inspect
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
from numba.core import caching, types
from numba.core.ccallback import CFunc

from ..storage import adding_to_cache, cache_folder, digest, mark_used
from .memory import numba_type

Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

# Infinities and NaN keep their meaning, and sums keep their order.
_OPTIONS: dict[str, Any] = {"fastmath": {"contract", "arcp", "nsz"}, "error_model": "numpy"}
_log = logging.getLogger(__name__)


@cache
def _toolchain() -> str:
    sources = [Path(__file__).with_name(name).read_bytes() for name in ("compile.py", "memory.py", "vectors.py")]
    return digest(*sources, numba.__version__, sys.version_info[:2], numba.config.BOUNDSCHECK, int(numba.config.OPT))


@cache
def _fingerprint(function: Any) -> str:
    """Covers the function's code and that of every compiled function and constant it names."""
    code = function.__code__
    parts: list[object] = [function.__module__, function.__name__, code.co_code, code.co_consts, code.co_names]
    parts.append(function.__defaults__)
    for value in map(function.__globals__.get, code.co_names):
        if hasattr(value, "py_func"):
            parts.append(_fingerprint(value.py_func))
        elif isinstance(value, types.ExternalFunction):
            parts.append((value.symbol, value.sig))
        elif isinstance(value, int | float | tuple):
            parts.append(value)
        elif hasattr(value, "pointer_type"):
            parts.append(value.pointer_type)
    return digest(*parts)


class _DiskCache(caching.NullCache):
    """One folder for each fingerprint, signature and processor, so that no two writers share an index."""

    def __init__(self, function: Any) -> None:
        self.function = function

    def _store(self, signature: Any, codegen: Any) -> caching.FunctionCache:
        arguments = getattr(signature, "args", signature)
        key = digest(_toolchain(), _fingerprint(self.function), str(arguments), codegen.magic_tuple())

        class Locator(caching._CacheLocator):
            def get_cache_path(self) -> str:
                return str(cache_folder() / "kernels" / key)

            def get_source_stamp(self) -> str:
                return key

            def get_disambiguator(self) -> str:
                return "0"

            @classmethod
            def from_function(cls, *_: Any) -> "Locator":
                return cls()

        storage = type("Storage", (caching.CompileResultCacheImpl,), {"_locator_classes": [Locator]})
        return type("Store", (caching.FunctionCache,), {"_impl_class": storage})(self.function)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):  # a damaged entry can fail in any way; compiling again mends it
            store = self._store(sig, target_context.codegen())
            if (found := store.load_overload(sig, target_context)) is not None:
                mark_used(Path(store.cache_path))
                return found
        _log.info("compiling %s (once per installation)", self.function.__name__)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        with adding_to_cache("kernels"):
            store = self._store(sig, cres.codegen)
            store._impl.locator.ensure_cache_path()
            store.flush()
            store.save_overload(sig, cres)


def kernel(function: Callable[..., Result]) -> Callable[..., Result]:
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    dispatcher._cache = _DiskCache(function)
    return dispatcher


def helper(function: Function) -> Function:
    compiler = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
    return cast(Function, compiler(function))


def linked(function: Function) -> Function:
    annotations = inspect.signature(function)
    arguments = tuple(numba_type(parameter.annotation) for parameter in annotations.parameters.values())
    result = numba_type(annotations.return_annotation)
    compiled = CFunc(function, (arguments, result), locals={}, options=dict(_OPTIONS))
    compiled._cache = _DiskCache(function)
    compiled.compile()
    symbol = f"mgmp_{function.__name__}"
    llvmlite.binding.add_symbol(symbol, compiled.address)
    return cast(Function, types.ExternalFunction(symbol, result(*arguments)))
