"""Work on all the cores that this process may use. joblib's count heeds a container's limit."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")


def on_all_cores(
    work: Callable[[Item], Result], items: Iterable[Item], most: int = 64
) -> list[Result]:
    """In order. It pays where `work` frees the interpreter's lock."""
    items = list(items)
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(min(cpu_count(), most)) as pool:
        return list(pool.map(work, items))


def blocks(count: int, size: int) -> list[slice]:
    """Their size must not follow the cores, since BLAS rounds differently with it."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
