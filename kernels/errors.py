"""The error that users are meant to read, and the commands that messages suggest."""

import os
import re
import shlex
import subprocess


class FarkleError(Exception):
    """A fault that the user can put right. The message is one line that names the cause.

    Programs branch on `code` and `field`, never on the message. `field` is the input at fault, by its
    name in Python, such as "on_board". The message may mention that name between backticks.
    """

    code = "invalid"

    def __init__(self, *message: object, field: str | None = None, code: str | None = None) -> None:
        super().__init__(*message)
        self.field, self.code = field, code or self.code

    def calling_field(self, name: str) -> str:
        """Word the message with a front end's own name for the field, such as --on-board."""
        return str(self).replace(f"`{self.field}`", name, 1)


def cause_of(error: BaseException) -> str:
    """Word an error of the system or of a library for a user, without the system's number for it."""
    return re.sub(r"\[(Errno|WinError) -?\d+\] ", "", str(error)).strip() or type(error).__name__


def unusable_file(error: OSError) -> FarkleError:
    """Word a fault of the system that no caller had more to say about."""
    if error.filename and error.strerror:
        return FarkleError(f"cannot use {error.filename}: {error.strerror}")
    return FarkleError(cause_of(error))


def plain_fault(message: str) -> str:
    """Take the programmer's words out of a message that has one of pydantic's in it."""
    return re.sub(r"Value error, |\bInput (?=should)|, unable to (parse|interpret) .*", "", message)


def command_line(*arguments: str) -> str:
    """Write a `farkle` command so that it can be pasted into the user's shell."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["farkle", *arguments])
