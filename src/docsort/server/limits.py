"""How much a server takes on."""

from dataclasses import dataclass

from starlette.exceptions import HTTPException

BODIES_IN_MEMORY = 8  # bodies of the largest size, across all the requests in progress
HEADER_SECONDS, UPLOAD_SECONDS = 5, 60
HEADER_BYTES = 1_000_000
LIGHT_QUEUE, MEDIUM_QUEUE = 256, 64
MOST_STOP_WORDS = 10_000


@dataclass(frozen=True)
class Limits:
    """max_queue counts heavy requests, the running one included."""

    max_megabytes: int = 32
    max_documents: int = 20_000
    max_queue: int = 4


def too_busy() -> HTTPException:
    return HTTPException(429, "The server is busy. Try again shortly.", {"Retry-After": "1"})


def too_many(most: int, things: str = "documents") -> HTTPException:
    return HTTPException(413, f"The limit is {most:,} {things} a request.")
