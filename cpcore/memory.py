"""Give memory back between the stages of a large fit."""

import gc
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import pyarrow as pa

Loader = TypeVar("Loader", bound=Callable[..., Any])

_loaders: list[Any] = []


def unloadable(load: Loader) -> Loader:
    """Cache what it loads, until `unload` is called."""
    _loaders.append(cache(load))
    return cast(Loader, _loaders[-1])


def unload() -> None:
    for loader in _loaders:
        loader.cache_clear()
    gc.collect()
    release_unused()


def release_unused() -> None:
    """Both allocators keep freed pages, and neither can use the other's."""
    for pool in (pa.default_memory_pool(), pa.system_memory_pool()):
        pool.release_unused()
