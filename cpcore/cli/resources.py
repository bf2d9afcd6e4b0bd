"""What a command holds until it ends."""

from contextlib import ExitStack

downloads = ExitStack()
