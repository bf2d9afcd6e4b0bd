"""Keep, between processes, what is slow to derive from WordNet or from the encoder's file.

It never holds a user's text, and is safe to delete.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_dir

from cpcore.spec.hashing import source_digest

_SEAL_BYTES = 32


def cached(name: str, inputs: str, build: Callable[[], bytes]) -> bytes:
    """Built again if the file is damaged, or is from other `inputs` or other source code."""

    def seal(content: bytes) -> bytes:
        digest = hashlib.sha256(f"{source_digest()} {inputs}".encode())
        digest.update(content)
        return digest.digest()

    folder = Path(user_cache_dir("cpcore"))
    with suppress(OSError), (folder / name).open("rb") as file:
        if file.read(_SEAL_BYTES) == seal(content := file.read()):
            return content
    content = build()
    with suppress(OSError):  # A worker's home may be read-only.
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as scratch:
            (new := Path(scratch, name)).write_bytes(seal(content) + content)
            new.replace(folder / name)
    return content
