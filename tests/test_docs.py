"""The examples of every page run, in order, in a folder that holds patients.csv.

A block whose first line is a comment naming a file is written to that file. Any other `python` block runs in
the page's namespace. Each `$ varsel` line of a `console` block runs in a shell. A block that follows
`<!-- not run: reason -->` is skipped.
"""

import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path
from types import ModuleType

import pytest

import varsel

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"(<!-- not run: .*?-->\s*?)?^( *)```(\w*)[^\n]*\n((?s:.*?))^\2```", re.M)
FILE_NAME = re.compile(r"# ([\w-]+(?:/[\w-]+)*\.\w+)\n")


def examples(text):
    """Each block that does something, as (line, what to do, code)."""
    for block in BLOCK.finditer(text):
        skipped, _, language, code = block.groups()
        line, code = text.count("\n", 0, block.start(4)), textwrap.dedent(code)
        if not skipped and (named := FILE_NAME.match(code)):
            yield line, Path(named[1]), code
        elif not skipped and language in ("python", "console"):
            yield line, language, code


def run_commands(block):
    program = f'varsel() {{ {shlex.quote(sys.executable)} -m varsel "$@"; }}; set -o pipefail'
    for command in re.findall(r"^\$ (varsel\b.*)", block.replace("\\\n", " "), re.M):
        done = subprocess.run(["bash", "-c", f"{program}; {command}"], capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stderr}"


@pytest.fixture
def run_page(tmp_path, monkeypatch):
    varsel.simulate_pneumonitis().to_csv(tmp_path / "patients.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    script = ModuleType("__main__")  # as in a user's script, so that its classes travel to workers
    monkeypatch.setitem(sys.modules, "__main__", script)

    def run_page(text, name="page"):
        for line, action, code in examples(text):
            if action == "python":
                exec(compile("\n" * line + code, name, "exec"), vars(script))
            elif action == "console":
                run_commands(code)
            else:
                action.parent.mkdir(parents=True, exist_ok=True)
                # A table has no comments, so the line that names it is not part of it.
                action.write_text(code.partition("\n")[2] if action.suffix == ".csv" else code, "utf-8")
        return vars(script)

    return run_page


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page.read_text("utf-8")))], ids=lambda page: page.name
)
def test_the_examples_run(page, run_page):
    run_page(page.read_text("utf-8"), str(page))


def test_blocks_are_run_written_or_skipped(run_page):
    page = """
        ```toml
        # study.toml
        seed = 3
        ```
        ```python
        ran = [open("study.toml").read().splitlines()[1]]
        ```
        <!-- not run: it would fail -->

        ```python
        1 / 0
        ```
        ```sh
        $ varsel nonsense
        ```
        ```console
        $ varsel --version > version.txt
        what it prints
        ```
        ```python
        ran.append(open("version.txt").read().split()[0])
        ```
    """
    assert run_page(page)["ran"] == ["seed = 3", "varsel"]
    with pytest.raises(AssertionError, match="varsel nonsense"):
        run_page(page.replace("```sh", "```console"))


@pytest.mark.parametrize(
    ("kind", "limit"), [("criterion", 10), ("selector", 40), ("baseline", 40), ("encoding", 40)]
)
def test_the_manuals_plugins_are_short(kind, limit):
    files = {action: code for _, action, code in examples((ROOT / "docs/plugins.md").read_text("utf-8"))}
    assert len(files[Path(f"my_{kind}.py")].splitlines()) < limit
