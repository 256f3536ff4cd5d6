"""varsel installed outside the checkout. Run with `pytest -m install`, which needs a package index."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import pytest

import varsel

pytestmark = pytest.mark.install

CHECKOUT = Path(__file__).resolve().parents[1]
VERSIONS = ("3.11", "3.13")
NOBODY = 65534
# Root may write anywhere, so it could not show that a read-only folder works.
ORDINARY = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
LEAKS = ("PYTHONPATH", "VIRTUAL_ENV", "NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "MPLCONFIGDIR")


def run(*command, cwd, env=None, **user):
    inherited = {
        name: value for name, value in os.environ.items() if name not in LEAKS and name[:4] != "GIT_"
    }
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=inherited | (env or {}), capture_output=True, text=True, **user
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments, cwd):
    return run(sys.executable, "-m", "uv", *arguments, cwd=cwd, env={"UV_PYTHON_DOWNLOADS": "never"})


def runs(python, **user):
    try:
        return subprocess.run([python, "-c", ""], capture_output=True, cwd="/", **user).returncode == 0
    except OSError:
        return False


def find_python(version):
    """One that an ordinary user can run is preferred."""
    folders = [*os.get_exec_path()]
    managed = [Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"), "versions")]
    managed.append(Path(uv("python", "dir", cwd=CHECKOUT).strip()))
    folders += [folder for root in managed for folder in sorted(root.glob("*/bin"))]
    found = [python for folder in folders if runs(python := Path(folder, f"python{version}"))]
    if not found:
        pytest.skip(f"Python {version} is not on PATH, and neither pyenv nor uv has it")
    return next((python for python in found if runs(python, **ORDINARY)), found[0])


@pytest.fixture(scope="module")
def root():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="module")
def source(root):
    """A repository of the files as they are now, committed or not."""
    source = root / "source"
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT)
    for name in filter(lambda name: (CHECKOUT / name).is_file(), listing.split("\0")):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, source / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for arguments in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Snapshot"]):
        run("git", *identity, *arguments, cwd=source)
    return source


@pytest.fixture(scope="module")
def wheel(root, source):
    uv("build", "--out-dir", root / "dist", cwd=source)  # by way of the source distribution
    return next((root / "dist").glob("*.whl"))


@pytest.fixture(scope="module")
def environment(root, wheel):
    """For each Python, one environment with the wheel and its dependencies."""

    @cache
    def create(version):
        folder = root / version
        uv("venv", "--python", find_python(version), folder, cwd=root)
        install(folder, wheel)
        return folder

    return create


def install(environment, *arguments):
    uv("pip", "install", "--python", environment, *arguments, cwd=environment)


def site_packages(environment):
    return next(environment.glob("lib/*/site-packages"))


def set_folder_modes(top, mode):
    """Files are left alone: they are hard links into uv's cache."""
    for folder, _, _ in os.walk(top):
        Path(folder).chmod(mode)


def check_demo(environment, folder, **how):
    summary = run(environment / "bin/varsel", "demo", cwd=folder, **how)
    result = json.loads((folder / "varsel-demo/result.json").read_text())
    assert result["validation"]["auc"] > 0.55
    assert result["selected"]["variables"][0] in summary
    assert (folder / "varsel-demo/report.html").stat().st_size > 10_000


def test_the_wheel_ships_its_types_and_only_its_own_packages(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {"varsel/py.typed", "varsel/__init__.pyi", "varsel_builtins/py.typed"} <= set(names)
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {
        "varsel",
        "varsel_builtins",
    }


def test_the_demo_runs_as_an_ordinary_user_from_a_read_only_folder(environment, root):
    installed, home = environment(VERSIONS[0]), root / "home"
    if not runs(installed / "bin/python", **ORDINARY):
        pytest.skip(f"an ordinary user cannot run any Python {VERSIONS[0]} here")
    home.mkdir()
    home.chmod(0o777)
    set_folder_modes(installed, 0o555)
    try:
        check_demo(installed, home, env={"HOME": str(home)}, **ORDINARY)
    finally:
        set_folder_modes(installed, 0o755)
    assert list(home.rglob("*.nbi")), "the compiled kernels were not kept for the user's next run"


def test_the_demo_runs_from_the_wheel_on_the_newest_python(environment, tmp_path):
    check_demo(environment(VERSIONS[-1]), tmp_path)


@pytest.mark.parametrize("version", VERSIONS)
def test_the_demo_runs_from_a_git_url(version, environment, source, tmp_path):
    installed = environment(version)
    install(installed, "--reinstall-package", "varsel", f"varsel @ git+{source.as_uri()}")
    origin = next(site_packages(installed).glob("varsel-*.dist-info/direct_url.json"))
    assert json.loads(origin.read_text())["vcs_info"]["vcs"] == "git"
    check_demo(installed, tmp_path)


def test_a_type_checker_reads_the_installed_types(environment, tmp_path):
    installed = environment(VERSIONS[0])
    install(installed, "mypy")
    (tmp_path / "use.py").write_text(
        "import varsel\nreveal_type(varsel.select('a.csv', 'y').selected.variables)\n"
    )
    assert "list[str]" in run(installed / "bin/mypy", "use.py", cwd=tmp_path).replace("builtins.", "")


def test_the_example_plugin_installs_passes_its_tests_and_is_named_in_a_toml_file(
    environment, source, tmp_path
):
    installed, plugin = environment(VERSIONS[0]), source / "plugins/varsel-net-benefit"
    assert "net-benefit" not in run(installed / "bin/varsel", "plugins", cwd=tmp_path)
    install(installed, f"{plugin}[test]")
    assert " passed" in run(installed / "bin/pytest", cwd=plugin)

    study = (plugin / "README.md").read_text("utf-8").split("```toml\n")[1].split("```")[0]
    (tmp_path / "study.toml").write_text(study)
    varsel.simulate_pneumonitis().to_csv(tmp_path / "patients.csv", index=False)
    printed = run(installed / "bin/varsel", "select", "--config", "study.toml", "--json", cwd=tmp_path)
    method = json.loads(printed)["method"]
    assert method["name"] == "decision-curve"
    assert method["settings"]["options"]["net-benefit"] == {"threshold": 0.3}
