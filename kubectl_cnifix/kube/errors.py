"""Failures to reach or use an API server. Each message is one line and holds no credential."""


class KubeError(Exception):
    """The server could not be asked, or did not answer."""


class StatusError(KubeError):
    """The server answered with an error status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
