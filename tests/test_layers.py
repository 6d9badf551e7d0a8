"""The folders import each other only as the contracts in pyproject.toml allow."""

import subprocess
import sys

from support import ROOT, package_copy

LINT = "import sys; from importlinter.cli import lint_imports; sys.exit(lint_imports(sys.argv[1], no_cache=True))"


def test_imports_follow_the_layout(tmp_path):
    def lint():
        command = [sys.executable, "-c", LINT, ROOT / "pyproject.toml"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    package = package_copy(tmp_path)
    assert (clean := lint()).returncode == 0, clean.stdout
    (package / "play/shortcut.py").write_text("import farkle.pipeline.config")
    assert "farkle.play.shortcut" in lint().stdout
