"""The error that users are meant to read."""


class FarkleError(Exception):
    """Something that the user can put right; the message is one line that names the cause."""
