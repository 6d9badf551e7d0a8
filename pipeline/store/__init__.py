"""The table on disk: its format, writer and reader. Nothing here imports dask."""

from farkle.pipeline.store.arrays import coordinates
from farkle.pipeline.store.claims import TableBusyError, TableLostError, claim, is_claimed
from farkle.pipeline.store.errors import DamagedHeaderError, DamagedTableError, MissingTableError, UnfinishedTableError
from farkle.pipeline.store.gauge import Gauge, share_swept
from farkle.pipeline.store.header import ERROR_LIMIT, RESIDUAL_GOAL, Checkpoint, Header, Pace, Shortfall, Tally
from farkle.pipeline.store.layout import (
    CHUNKS_PER_RUN,
    LAST_SWEEP,
    SWEEPS_FOLDER,
    ArraySpec,
    Chunk,
    FinalRoundPiece,
    Layout,
    Piece,
    Precision,
    Sweep,
)
from farkle.pipeline.store.location import Location
from farkle.pipeline.store.reader import StoredTable
from farkle.pipeline.store.resume import Resume, resume_command
from farkle.pipeline.store.upkeep import remove_table, require_every_file
from farkle.pipeline.store.warm import WarmTable
from farkle.pipeline.store.writer import Writer, existing_header, open_for_writing
