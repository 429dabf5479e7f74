"""The one error that is meant for the user."""


class UserError(Exception):
    """A failure whose message is one line naming the cause and the next step."""
