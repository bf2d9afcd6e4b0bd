"""Read every hit of a query from one point in time, or fail."""

from collections.abc import Iterator

from cpcore.elastic.client import MISSING, Json, Server, refuse_partial
from cpcore.spec.errors import ServerError

PAGE = 1_000


def scan(server: Server, index: str, search: Json, most: int | None = None) -> Iterator[Json]:
    """`search` is a request's body. Its `sort`, if any, decides which `most` hits are read."""
    body = search | {
        "size": min(PAGE, most or PAGE),
        "sort": [*search.get("sort", []), {server.position: "asc"}],
    }
    pit = server.open_point_in_time(index)
    read, total = 0, None
    tied: set[tuple[str | None, ...]] = set()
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
            page = answer["hits"]["hits"]
            hits = [hit for hit in page if _place(hit) not in tied][: total - read]
            if hits:
                # Shards may share a position, so the next page starts at the last one again.
                *leading, position = last = page[-1]["sort"]
                body["search_after"] = [*leading, position - 1]
                tied = {_place(hit) for hit in page if hit["sort"] == last}
            elif read < total:
                raise ServerError("The hits ended early.")
            read += len(hits)
            yield from hits
    except ServerError as error:
        missed = "all" if total is None else f"{total - read:,} of {total:,}"
        expired = " The point in time has expired." if error.status == MISSING else ""
        raise ServerError(
            f"Missed {missed} documents in {index}.{expired} {error}", error.status
        ) from None
    finally:
        server.close_point_in_time(pit)


def _place(hit: Json) -> tuple[str | None, ...]:
    return hit["_index"], hit["_id"], hit.get("_routing")


def count(server: Server, index: str, query: Json) -> int:
    answer = server.call("count", index=index, body={"query": query})
    refuse_partial(answer)
    return int(answer["count"])
