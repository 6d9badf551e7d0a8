"""Tell the characters that can be shown from those that would act on a terminal."""

import unicodedata

_DIRECTION_CONTROLS = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")


def is_control(character: str) -> bool:
    """Say whether a character moves the cursor, reorders what follows it or cannot be encoded.

    `str.isprintable` is stricter: it also refuses the joiners and spaces that names and emoji are written with.
    """
    return (
        unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
        or unicodedata.bidirectional(character) in _DIRECTION_CONTROLS
    )


def is_visible(character: str) -> bool:
    return not character.isspace() and unicodedata.category(character) != "Cf"
