"""Print docs/reference.md from the command line's own definitions."""

from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from cpcore.cli.app import app

_OPENING = """# Command reference

`make reference` writes this page. The settings that have no option are in
[Method](method.md#settings), and a scheduled job's are in [Jobs](jobs.md).
"""


def reference() -> str:
    commands = dict(_commands("cpcore", get_command(app)))
    meanings: dict[str, dict[str, list[str]]] = {}
    lines = [_OPENING, "## Commands\n"]
    for name, command in commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        options = [each for each in command.params if each not in arguments]
        needed = [each.name.upper() + "..." * (each.nargs < 0) for each in arguments]
        needed += [_spelled(each) for each in options if each.required]
        lines += [f"`{' '.join([name, *needed])}`  ", command.help]
        if others := [f"`{each.opts[0]}`" for each in options if not each.required]:
            lines.append(f"Takes {', '.join(others)}.")
        lines.append("")
        for each in command.params:
            key = each.name.upper() if each in arguments else _spelled(each)
            meanings.setdefault(key, {}).setdefault(_meaning(each), []).append(name.split()[-1])
    lines += ["## Arguments and options\n", "| Name | Meaning |", "|---|---|"]
    for key, own in sorted(meanings.items()):
        for meaning, users in own.items():
            where = f" ({', '.join(users)})" if len(own) > 1 else ""
            lines.append(f"| `{key}`{where} | {meaning} |")
    return "\n".join(lines) + "\n"


def _commands(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for own, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {own}", inner)


def _spelled(option: Any) -> str:
    return " ".join(
        filter(None, [", ".join([*option.opts, *option.secondary_opts]), option.metavar])
    )


def _meaning(parameter: Any) -> str:
    default = parameter.default
    shown = default not in (None, "") and default is not False
    return " ".join((parameter.help + f" [default: {default}]" * shown).split())


if __name__ == "__main__":
    print(reference(), end="")
