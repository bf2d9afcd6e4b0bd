"""Hashes that are the same in every process, for ordering, sharding and seeding."""

from hashlib import blake2b


def stable_hash(*parts: object) -> int:
    """A 64-bit hash of the parts' text."""
    joined = "\0".join(map(str, parts)).encode(errors="replace")
    return int.from_bytes(blake2b(joined, digest_size=8).digest())
