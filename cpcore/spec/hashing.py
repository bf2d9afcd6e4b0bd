"""Hashes that are the same in every process, for ordering, sharding, seeding and keys."""

from collections.abc import Iterable
from functools import cache
from hashlib import blake2b, sha256
from pathlib import Path


def stable_hash(*parts: object) -> int:
    """A 64-bit hash of the parts' text."""
    joined = "\0".join(map(str, parts)).encode(errors="replace")
    return int.from_bytes(blake2b(joined, digest_size=8).digest())


def digest_files(paths: Iterable[Path]) -> str:
    digest = sha256()
    for path in sorted(paths):
        digest.update(path.read_bytes())
    return digest.hexdigest()


@cache
def source_digest() -> str:
    """Of cpcore's own code."""
    return digest_files(Path(__file__).parent.parent.rglob("*.py"))
