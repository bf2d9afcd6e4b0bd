"""Put results in place whole, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from cpcore.spec.errors import InputError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write a file or a folder to. It takes `target`'s place if the block succeeds."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".cpcore-", dir=target.parent) as scratch:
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


def check_output(output: Path, *inputs: Path) -> None:
    """Refuse, before any work, an output that would replace the input or be read as input."""
    resolved = output.resolve()
    for path in inputs:
        if resolved.is_relative_to(path.resolve()) or path.resolve().is_relative_to(resolved):
            raise InputError(f"The output {output} overlaps {path}. Choose another place for it.")
    if blocking := next((parent for parent in resolved.parents if parent.is_file()), None):
        raise InputError(f"{blocking} is a file, not a folder. Choose another --out.")
