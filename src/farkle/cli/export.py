"""`farkle export`."""

import json
from pathlib import Path, PurePath
from typing import Annotated

from typer import Argument, Option

from farkle.cli.options import Force, Json, Set
from farkle.companion.site import ASSETS, PAGE, SERVICE_WORKER, exported_files
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Rules
from farkle.pipeline.changes import read_changes
from farkle.pipeline.config import PRESETS, load_config
from farkle.service.lookup import DEFAULT_RULES, Lookup
from farkle.service.outputs import remove_leftovers, require_replaceable, versions_of, write_outputs
from farkle.terminal.output import print_json
from farkle.terminal.progress import Terminal


def _named(sources: list[tuple[str, Lookup]], *, changed: bool) -> dict[str, Lookup]:
    """Name each distinct set of rules for the page's list: as its preset, or else after where it came from."""
    presets = {load_config(name).rules: name for name in PRESETS}
    by_rules: dict[Rules, tuple[str, Lookup]] = {}
    for source, lookup in sources:
        by_rules.setdefault(lookup.rules, (source, lookup))
    named: dict[str, Lookup] = {}
    for rules, (source, lookup) in by_rules.items():
        stem = PurePath(source).stem
        name = presets.get(rules, f"{stem} (changed)" if changed or stem.lower() in PRESETS else stem)
        taken = name.lower() in map(str.lower, named)
        named[f"{name} {len(named) + 1}" if taken else name] = lookup
    return named


def _earlier_assets(folder: Path) -> list[Path]:
    """List the files of the export that is in a folder. Its service worker names them, to keep them offline."""
    worker = b"".join(version.read_bytes() for version in versions_of(folder / SERVICE_WORKER))
    files = (path for path in (folder / ASSETS).rglob("*") if path.is_file())
    return [path for path in files if json.dumps(path.relative_to(folder).as_posix()).encode() in worker]


def export(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to write index.html and its files.")],
    rules: Annotated[
        list[str] | None, Option(help="A preset or a config to offer. May be repeated.", show_default=DEFAULT_RULES)
    ] = None,
    table: Annotated[
        list[str] | None, Option(metavar="PLACE", help="A table whose rules to offer. May be repeated.")
    ] = None,
    changes: Set = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the app, which plays, keeps score and advises, as static files that work offline."""
    folder, watcher, changed = folder.expanduser(), Terminal(), read_changes(changes)
    if folder.is_file() or folder.suffix.lower() in (".html", ".htm"):
        raise FarkleError(f"an export is a folder of files, and {folder} looks like a file; name a folder")
    require_replaceable([folder / PAGE], force=force)  # before a solve that may take a minute
    sources = [(place, Lookup.of(watcher, place, None, changes=changed)) for place in table or ()]
    for source in rules or ([] if table else [DEFAULT_RULES]):
        sources.append((source, Lookup.of(watcher, None, source, changes=changed)))
    named = _named(sources, changed=bool(changed))
    files = exported_files({name: lookup.table_for(2) for name, lookup in named.items()})
    contents = {folder / path: content for path, content in files.items()}
    write_outputs(contents, force=force, earlier=_earlier_assets(folder))
    remove_leftovers(folder / ASSETS)
    size = sum(map(len, files.values()))
    if as_json:
        print_json({"page": str(folder / PAGE), "rules": list(named), "bytes": size})
    else:
        print(f"Wrote {folder / PAGE} and its files, {size / 1e6:.1f} MB in all, for {', '.join(named)}.")
        print("Open it in a browser, or put the folder on any https host to install it on a phone.")
