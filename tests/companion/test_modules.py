"""The page's ES modules, and the classic scripts that they are joined into."""

import json
import re
import shutil
import subprocess
from collections import Counter

import pytest
from support.commands import require

from farkle.companion.data import solver_script, worker_source
from farkle.companion.modules import (
    PAGE_MODULE,
    RULEBOOK_SCRIPT,
    SOLVER_SCRIPT,
    STATIC,
    WORKER_MODULE,
    joined,
    modules_of,
)
from farkle.companion.rulebook import rulebook_script

TOP_LEVEL_NAME = re.compile(r"^(?:async )?(?:function\*?|const|let|class) (\w+)", re.MULTILINE)


@pytest.mark.parametrize("entry", [PAGE_MODULE, WORKER_MODULE])
def test_a_joined_script_has_no_imports_and_no_name_twice(entry):
    """Of two functions with one name, the later would silently take the other's place."""
    script = joined(modules_of(entry))
    assert not re.search(r"^(import|export) ", script, re.MULTILINE)
    names = Counter(TOP_LEVEL_NAME.findall(script))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []


def test_every_script_is_used():
    files = {file.relative_to(STATIC).as_posix() for file in STATIC.rglob("*.js")}
    unused = files.difference(modules_of(PAGE_MODULE), modules_of(WORKER_MODULE))
    assert unused == {"rules/types.js", "service-worker.js", "shared/old-browser.js"}


def test_the_modules_also_load_as_they_are(tmp_path):
    """node refuses an import that nothing exports, and a constant that is read before its module has run."""
    node = shutil.which("node")
    require(node, "needs node on PATH")
    shutil.copytree(STATIC, tmp_path, dirs_exist_ok=True)
    passes = re.search(r"^const PASSES = .*", worker_source(), re.MULTILINE)[0]
    for name, script in ((SOLVER_SCRIPT, solver_script() + passes), (RULEBOOK_SCRIPT, rulebook_script({}))):
        (tmp_path / name).write_text(re.sub(r"(?m)^const ", "export const ", script), "utf-8")
    (tmp_path / "package.json").write_text(json.dumps({"type": "module"}))
    paths = [*modules_of(PAGE_MODULE)[:-1], *modules_of(WORKER_MODULE)[:-1]]  # the entries themselves need a browser
    imports = "".join(f'await import("./{path}");' for path in paths)
    (tmp_path / "all.js").write_text(f'globalThis.location = {{ href: "http://localhost/" }}; {imports}')
    done = subprocess.run([node, tmp_path / "all.js"], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-3000:]
