"""The ways in which a table can fail to give an answer."""

from farkle.kernels.errors import FarkleError, command_line


class MissingTableError(FarkleError):
    """There is no table at that place."""

    code = "missing-table"


class UnfinishedTableError(FarkleError):
    """The solve has not reached the opening position yet."""

    code = "unfinished-table"


class DamagedHeaderError(FarkleError):
    """The root's zarr.json cannot be trusted, so nothing says which table this is."""

    code = "damaged-header"

    def __init__(self, table: object, fault: str) -> None:
        super().__init__(table, fault)
        self.table, self.fault = table, fault

    def __str__(self) -> str:
        return f"{self.table} {self.fault}"


class DamagedTableError(FarkleError):
    """Something that the table recorded as stored is gone or fails its checksum."""

    code = "damaged-table"

    def __init__(self, table: object, fault: str) -> None:
        super().__init__(table, fault)  # so that it survives pickling on its way back from a worker
        self.table, self.fault = table, fault

    def __str__(self) -> str:
        return f"{self.table} is damaged: {self.fault}; repair it with: {command_line('solve', str(self.table))}"
