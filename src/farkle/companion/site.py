"""Gather the page's files: those that every copy has, and those that make an export work offline."""

import json
from hashlib import sha256
from importlib import resources

from farkle.companion.data import offer_script, rules_id, table_script
from farkle.pipeline.store import StoredTable

ASSETS = "companion"
"""The folder, beside the page, that holds everything that it loads."""

PAGE = "index.html"
SERVICE_WORKER = "service-worker.js"  # beside the page, since a worker serves only its own folder

_STATIC = resources.files("farkle.companion") / "static"
_ASSET_KINDS = (".css", ".js", ".png")
_FELT = "#164a38"


def page() -> bytes:
    return (_STATIC / PAGE).read_bytes()


def manifest(page_name: str) -> str:
    """Write the web manifest, by which a phone installs the page that has this name."""
    icons = [
        {"src": f"icon-{size}.png", "sizes": f"{size}x{size}", "type": "image/png", "purpose": purpose}
        for size in (192, 512)
        for purpose in ("any", "maskable")
    ]
    names = {"name": "Farkle companion", "short_name": "Farkle", "description": "Keeps score and advises."}
    look = {"display": "standalone", "background_color": _FELT, "theme_color": _FELT, "icons": icons}
    return json.dumps({**names, "start_url": f"../{page_name}", "scope": "../", **look}, indent=2) + "\n"


def exported_files(tables: dict[str, StoredTable]) -> dict[str, bytes]:
    """Make every file of an export, by its path. `tables` has a two-player table for each name of rules."""
    assets = {
        file.name: file.read_bytes()
        for file in _STATIC.iterdir()
        if file.name.endswith(_ASSET_KINDS) and file.name != SERVICE_WORKER
    }
    assets["manifest.webmanifest"] = manifest(PAGE).encode()
    assets["offer.js"] = offer_script({name: table.layout.rules for name, table in tables.items()}).encode()
    for table in tables.values():
        assets[f"tables/{rules_id(table.layout.rules)}.js"] = table_script(table).encode()
    files = {PAGE: page()} | {f"{ASSETS}/{name}": assets[name] for name in sorted(assets)}
    return files | {SERVICE_WORKER: _service_worker(files)}


def _service_worker(files: dict[str, bytes]) -> bytes:
    """Write the worker for these files. It has their digest, because a browser updates only if its bytes change."""
    digest = sha256(b"".join(sha256(content).digest() for content in files.values())).hexdigest()[:16]
    release = json.dumps({"digest": digest, "files": list(files)})
    return f"const RELEASE = {release};\n".encode() + (_STATIC / SERVICE_WORKER).read_bytes()
