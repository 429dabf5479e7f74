"""Exit codes. Scripts rely on them."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    FINDINGS = 1
    COULD_NOT_RUN = 2
    BLIND = 3
    PART_WAY = 4
    # As a shell reports SIGINT and SIGPIPE.
    INTERRUPTED = 130
    PIPE_CLOSED = 141
