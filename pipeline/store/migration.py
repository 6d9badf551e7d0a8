"""Open the tables of earlier formats. Each format adds rules to the one before, so reading needs no change.

Format 1 also gave the final round's axes other names. A run that takes up such a table replaces them.
"""

from farkle.pipeline.store.layout import Layout
from farkle.pipeline.store.location import Location

FORMAT_VERSION = 3
READABLE_VERSIONS = (1, 2, 3)


def remove_outdated_files(location: Location, layout: Layout) -> None:
    """Remove the coordinates of format 1 that `skeleton` has replaced."""
    for left in range(1, layout.final_depths + 1):
        for seat in range(left):
            location.remove(f"final_round/{left}/score_{seat}")
