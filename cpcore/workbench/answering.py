"""The Answer view's routes, apart from how they are served and from where answers are kept."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Protocol

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from cpcore.io.columns import Row


class Reply(BaseModel):
    id: str
    labels: list[str] | None = Field(max_length=50)  # None skips the text


class Queue(Protocol):
    def next(self, tab: str) -> Row:
        """What `review.cards.view_of` gives."""
        ...

    def answer(self, id_: str, labels: Sequence[str] | None) -> None:
        """It returns once the answer is stored."""
        ...

    def undo(self, id_: str) -> None: ...


def answer_routes(queue_of: Callable[..., Queue], guards: Sequence[Any] = ()) -> APIRouter:
    """`queue_of` and the `guards` are FastAPI's dependencies."""
    routes = APIRouter(dependencies=list(guards))

    @routes.get("/next")
    def next_text(queue: Annotated[Any, Depends(queue_of)], tab: str = "") -> Row:
        return dict(queue.next(tab))

    @routes.post("/answer")
    def answer(queue: Annotated[Any, Depends(queue_of)], reply: Reply) -> None:
        queue.answer(reply.id, reply.labels)

    @routes.post("/undo")
    def undo(queue: Annotated[Any, Depends(queue_of)], reply: Reply) -> None:
        queue.undo(reply.id)

    return routes
