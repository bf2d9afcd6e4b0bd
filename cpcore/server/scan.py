"""Read every hit of a query from one point in time, or fail."""

from collections.abc import Iterator

from cpcore.server.client import Json, Server, refuse_partial
from cpcore.spec.errors import ServerError

PAGE = 1_000


def scan(server: Server, index: str, search: Json, most: int | None = None) -> Iterator[Json]:
    """`search` is a request's body. Its `sort`, if any, decides which `most` hits are read."""
    body = search | {"size": PAGE, "sort": [*search.get("sort", []), {"_shard_doc": "asc"}]}
    pit = server.open_point_in_time(index)
    read, total = 0, None
    try:
        while total is None or read < total:
            answer = server.call(
                "search",
                body=body | {"pit": pit, "track_total_hits": total is None},
                allow_partial_search_results="false",
            )
            refuse_partial(answer)
            pit["id"] = answer.get("pit_id", pit["id"])
            if total is None:
                total = min(answer["hits"]["total"]["value"], most or 2**63)
            hits = answer["hits"]["hits"][: total - read]
            if hits:
                body["search_after"] = hits[-1]["sort"]
            elif read < total:
                raise ServerError("The hits ended early.")
            read += len(hits)
            yield from hits
    except ServerError as error:
        missed = "all" if total is None else f"{total - read:,} of {total:,}"
        expired = " The point in time has expired." if error.status == 404 else ""
        raise ServerError(f"Missed {missed} documents in {index}.{expired} {error}") from None
    finally:
        server.close_point_in_time(pit)


def count(server: Server, index: str, query: Json) -> int:
    answer = server.call("count", index=index, body={"query": query})
    refuse_partial(answer)
    return int(answer["count"])
