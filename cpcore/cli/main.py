"""Set the process up for a command, and turn a user's mistake into one message."""

import atexit
import gc
import sys
import warnings
from _thread import interrupt_main
from collections.abc import Callable
from functools import partial
from threading import Timer
from typing import Any

import typer

from cpcore.cli.app import app
from cpcore.cli.resources import downloads
from cpcore.spec.errors import CpcoreError, Note


def main() -> None:
    # The work makes millions of small objects and few cycles, and its threads wait on each other.
    gc.set_threshold(200_000)
    sys.setswitchinterval(0.0005)
    atexit.register(gc.freeze)  # Or exiting would search every object for cycles.
    sys.unraisablehook, usual = partial(_keep_interrupt, sys.unraisablehook), sys.unraisablehook
    try:
        with downloads, warnings.catch_warnings(action="default", category=Note):
            warnings.showwarning = lambda message, *_, **__: _say(f"Note: {message}")
            app(prog_name="cpcore")
    except CpcoreError as error:
        _say(f"Error: {error}")
        raise SystemExit(2) from None
    except OSError as error:
        _say(f"Error: {error}. Check the path, its permissions and the free space.")
        raise SystemExit(2) from None
    finally:
        sys.unraisablehook = usual


def _say(message: str) -> None:
    """A file's name or a cell may hold escape codes, which must not reach the terminal."""
    plain = (each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in message)
    typer.echo("".join(plain), err=True)


def _keep_interrupt(usual: Callable[[Any], object], unraisable: Any) -> None:
    """Python drops a Ctrl-C that lands in a finaliser, so it is raised again a moment later."""
    if unraisable.exc_type is KeyboardInterrupt:
        Timer(0.05, interrupt_main).start()
    else:
        usual(unraisable)
