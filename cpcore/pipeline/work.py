"""A run's folder in the store, and the references to it that its tasks pass on."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, TypeAlias, TypedDict
from uuid import uuid4

from cpcore.elastic.client import Server
from cpcore.io.storage import Folder
from cpcore.spec.errors import InputError

Connect: TypeAlias = Callable[[str], Server]  # from a connection's name, so no secret is stored

REPORT = "report.html"
_PLAN = "plan.json"


class Reference(TypedDict):
    folder: str
    shard: int
    shards: int


def sortable_name(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y%m%dT%H%M%S%fZ")


def new_folder(parent: Folder) -> Folder:
    return parent / f"{sortable_name(datetime.now(UTC))}-{uuid4().hex[:8]}"


def hand_out(folder: Folder, plan: dict[str, Any], shards: int) -> list[Reference]:
    """Record what the run's first task decided, and refer each shard to it."""
    folder.write_json(_PLAN, plan)
    return [Reference(folder=folder.url, shard=number, shards=shards) for number in range(shards)]


def read_plan(reference: Reference) -> dict[str, Any]:
    plan: dict[str, Any] | None = Folder(reference["folder"]).read_json(_PLAN)
    if plan is None:
        raise InputError(
            f"This worker finds no {_PLAN} in {reference['folder']}. If retention cleared it, "
            "clear the whole run. If workers share no disk, put the store on object storage."
        )
    return plan
