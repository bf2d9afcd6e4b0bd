"""Put results in place whole, or not at all."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from cpcore.spec.errors import InputError

_LOCK, _STAGING, _PART = ".cpcore.lock", ".cpcore-publishing", ".cpcore-part-"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write a file or a folder to. It takes `target`'s place if the block succeeds."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(target.parent)
    with (
        TemporaryDirectory(prefix=_PART, dir=target.parent) as scratch,
        FileLock(Path(scratch, _LOCK)),
    ):
        new, old = Path(scratch, "new" + target.suffix), Path(scratch, "old")
        yield new
        try:
            if new.is_dir() and target.is_dir():
                target.rename(old)
            new.replace(target)
        except BaseException:
            if old.exists() and not target.exists():
                old.rename(target)
            raise


def _clear_abandoned(folder: Path) -> None:
    """What a killed process was writing may hold the user's text. Its lock died with it."""
    for lock in folder.glob(f"{_PART}*/{_LOCK}"):
        with suppress(Timeout, OSError), FileLock(lock, blocking=False):
            if not (lock.parent / "old").exists():  # It may be the only copy of a model.
                shutil.rmtree(lock.parent)


def lock_or_refuse(path: Path, busy: str) -> AbstractContextManager[object]:
    try:
        return FileLock(path, blocking=False).acquire()
    except Timeout:
        raise InputError(busy) from None


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder, and undo what a killed one left half done."""
    folder.mkdir(parents=True, exist_ok=True)
    busy = f"Another run is writing to {folder}. Wait for it, or choose another --out."
    with lock_or_refuse(folder / _LOCK, busy):
        _roll_back(folder)
        yield


@contextmanager
def replacing_all(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """A folder whose content takes the place of `names` together. It needs `holding`.

    Every old one leaves before any new one comes, so results of two runs never stand side by side.
    """
    staging = folder / _STAGING
    new, leaving, old = staging / "new", staging / "leaving", staging / "old"
    try:
        new.mkdir(parents=True)
        yield new
        leaving.mkdir()
        for path in (folder / name for name in reversed(names)):
            if path.exists():
                path.rename(leaving / path.name)
        coming = [name for name in names if (new / name).exists()]
        (staging / "coming").write_text("\n".join(coming))
        leaving.rename(old)
        for name in coming:
            (new / name).rename(folder / name)
        old.rename(staging / "replaced")
    finally:
        _roll_back(folder)


def _roll_back(folder: Path) -> None:
    """Each step can be repeated, so this too may be killed."""
    staging = folder / _STAGING
    if (staging / "old").exists():
        for name in reversed((staging / "coming").read_text().splitlines()):
            if not (staging / "new" / name).exists():
                (folder / name).rename(staging / "new" / name)
        (staging / "old").rename(staging / "leaving")
    for path in sorted((staging / "leaving").glob("*")):
        path.rename(folder / path.name)
    shutil.rmtree(staging, ignore_errors=True)


def check_output(output: Path, *inputs: Path) -> None:
    """Refuse, before any work, an output that would replace the input or be read as input."""
    resolved = output.resolve()
    for path in inputs:
        if resolved.is_relative_to(path.resolve()) or path.resolve().is_relative_to(resolved):
            raise InputError(f"The output {output} overlaps {path}. Choose another place for it.")
    if blocking := next((parent for parent in resolved.parents if parent.is_file()), None):
        raise InputError(f"{blocking} is a file, not a folder. Choose another --out.")
