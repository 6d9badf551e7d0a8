"""Note in an unfinished table which cluster its run is on, so that the command that resumes it uses the same one."""

from contextlib import suppress

from pydantic import BaseModel, ValidationError

from farkle.kernels.errors import command_line
from farkle.pipeline.store.location import Location

_KEY = "work/resume.json"


class Resume(BaseModel):
    """What `farkle solve` needs besides the table's place. A run on this machine needs nothing."""

    config: str | None = None  # the file whose `cluster:` section submits the workers
    options: list[str] = []

    def command(self, location: Location) -> str:
        table = [self.config, "--output", str(location)] if self.config else [str(location)]
        return command_line("solve", *table, *self.options)

    def write(self, location: Location) -> None:
        if self == Resume():
            location.remove(_KEY)
        else:
            location.write(_KEY, self.model_dump_json().encode())


def resume_command(location: Location) -> str:
    """Give the command that goes on with a table where its last run was."""
    resume = Resume()
    with suppress(ValidationError):  # there is no note, or a damaged one
        resume = Resume.model_validate_json(location.read(_KEY) or b"")
    return resume.command(location)
