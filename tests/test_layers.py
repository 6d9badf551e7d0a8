"""The folders import each other only as the contracts in pyproject.toml allow, and no modules form a circle."""

import subprocess
import sys

from support.commands import ROOT, package_copy

LINT = "import sys; from importlinter.cli import lint_imports; sys.exit(lint_imports(sys.argv[1], no_cache=True))"
CIRCLES = """
import graphlib, grimp
graph = grimp.build_graph("farkle", cache_dir=None)
imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
imports["farkle"] = set()  # it names the API only for type checkers
graphlib.TopologicalSorter(imports).prepare()
"""


def run(script, folder):
    command = [sys.executable, "-c", script, ROOT / "pyproject.toml"]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def test_imports_follow_the_layout(tmp_path):
    package = package_copy(tmp_path)
    assert (clean := run(LINT, tmp_path)).returncode == 0, clean.stdout
    shortcuts = {
        "game/a": "pipeline.config",
        "b": "cli.options",
        "web/c": "cli.options",
        "service/d": "terminal.output",
    }
    for file, imported in shortcuts.items():
        (package / f"{file}.py").write_text(f"import farkle.{imported}")
    report = run(LINT, tmp_path).stdout
    assert [file for file in shortcuts if f"farkle.{file.replace('/', '.')}" not in report] == []


def test_no_modules_import_each_other_in_a_circle(tmp_path):
    package = package_copy(tmp_path)
    assert (clean := run(CIRCLES, tmp_path)).returncode == 0, clean.stderr
    with (package / "match/record.py").open("a") as file:
        file.write("def late():\n    import farkle.match.review\n")
    assert "CycleError" in run(CIRCLES, tmp_path).stderr
