"""Learn whether a write would be allowed, by a request that cannot change anything.

The two products' own ways to ask about privileges differ. These requests work on both, and also
meet an index's blocks and settings.
"""

import re
from collections.abc import Sequence
from uuid import uuid4

from cpcore.elastic.client import BUSY, CONFLICT, FORBIDDEN, MISSING, Json, Server, describe
from cpcore.spec.errors import InputError, ServerError

_INVALID = 400


def writable(server: Server, indices: Sequence[str]) -> list[str]:
    """Those that are not read-only. It tries to update a document that does not exist."""
    absent = {"_id": uuid4().hex, "routing": "0", "if_seq_no": 0, "if_primary_term": 1}
    actions: list[tuple[Json, Json]] = [
        ({"update": {"_index": index, **absent}}, {"doc": {}}) for index in indices
    ]
    results = dict(zip(indices, server.bulk(actions), strict=True))
    for index, result in results.items():
        refuse_forbidden(error := result.get("error"))
        if error and not is_blocked(result) and result["status"] not in {MISSING, CONFLICT, *BUSY}:
            raise InputError(
                f"{index} takes no conditional update ({describe(error)}). Give the sink an index "
                "of its own."
            )
    return [index for index, result in results.items() if not is_blocked(result)]


def check_mappable(server: Server, index: str) -> None:
    """It adds no fields."""
    server.call("indices.put_mapping", index=index, body={"properties": {}})


def check_creatable(server: Server, index: str) -> None:
    """A server checks the privilege first, and then refuses the unknown setting."""
    if index != index.lower() or re.search(r'^[-_+]|[\\/*?"<>|,#: ]', index):
        raise InputError(f"{index!r} cannot name an index. Use small letters, digits and -.")
    try:
        server.call("indices.create", index=index, body={"settings": {"cpcore_check": True}})
    except ServerError as error:
        if error.status != _INVALID:
            raise


def is_blocked(result: Json) -> bool:
    """Whether a bulk item met a read-only index. A full disk's block passes, and answers 429."""
    kind = result.get("error", {}).get("type")
    return (kind, result["status"]) == ("cluster_block_exception", FORBIDDEN)


def refuse_forbidden(error: object) -> None:
    """Every other document would fail the same way."""
    if isinstance(error, dict) and error.get("type") == "security_exception":
        raise ServerError(f"The login lacks a privilege ({describe(error)}). Grant it.", FORBIDDEN)
