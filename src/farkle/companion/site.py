"""Gather the page's files: those that every copy has, and those that make an export work offline."""

import json
from base64 import b64encode
from hashlib import sha256

from farkle.companion.data import rules_id, serves_the_page, solver_script, table_script
from farkle.companion.modules import PAGE_MODULE, RULEBOOK_SCRIPT, SOLVER_SCRIPT, STATIC, constants, script_of
from farkle.companion.rulebook import rulebook_script
from farkle.pipeline.store import StoredTable

ASSETS = "companion"
"""The folder, beside the page, that holds everything that it loads."""

PAGE = "index.html"
SERVICE_WORKER = "service-worker.js"  # beside the page, since a worker serves only its own folder

_COPIED = ("*.css", "*.png", "old-browser.js")  # as they are
_FELT = "#164a38"


def manifest(page_name: str) -> str:
    """Write the web manifest, by which a phone installs the page of this name, or with none the page's folder."""
    icons = [
        {"src": f"icon-{size}.png", "sizes": f"{size}x{size}", "type": "image/png", "purpose": purpose}
        for size in (192, 512)
        for purpose in ("any", "maskable")
    ]
    names = {"name": "Farkle", "short_name": "Farkle", "description": "Plays Farkle, keeps score and advises."}
    look = {"display": "standalone", "background_color": _FELT, "theme_color": _FELT, "icons": icons}
    return json.dumps({**names, "start_url": f"../{page_name}", "scope": "../", **look}, indent=2) + "\n"


def exported_files(tables: dict[str, StoredTable]) -> dict[str, bytes]:
    """Make every file of an export, by its path. `tables` has a two-player table for each name of rules."""
    copied = (file for pattern in _COPIED for file in STATIC.rglob(pattern))
    assets = {file.relative_to(STATIC).as_posix(): file.read_bytes() for file in copied}
    assets[PAGE_MODULE] = script_of(PAGE_MODULE).encode()
    assets["manifest.webmanifest"] = manifest(PAGE).encode()
    exact = list(filter(serves_the_page, tables.values()))  # the page solves the others itself
    assets[SOLVER_SCRIPT] = solver_script(table.layout.rules for table in exact).encode()
    assets[RULEBOOK_SCRIPT] = rulebook_script({name: table.layout.rules for name, table in tables.items()}).encode()
    for table in exact:
        assets[f"tables/{rules_id(table.layout.rules)}.js"] = table_script(table).encode()
    files = {PAGE: (STATIC / PAGE).read_bytes()} | {f"{ASSETS}/{name}": assets[name] for name in sorted(assets)}
    return files | {SERVICE_WORKER: _service_worker(files)}


def _service_worker(files: dict[str, bytes]) -> bytes:
    """Write the worker for these files, with their hashes as a request's `integrity` takes them.

    A browser updates a worker only if its bytes change, which the hashes see to.
    """
    hashes = {path: f"sha256-{b64encode(sha256(content).digest()).decode()}" for path, content in files.items()}
    digest = sha256(json.dumps(hashes).encode()).hexdigest()[:16]
    return constants(RELEASE={"digest": digest, "files": hashes}).encode() + (STATIC / SERVICE_WORKER).read_bytes()
