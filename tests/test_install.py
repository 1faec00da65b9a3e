"""The files that install and start the arena."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UV = shutil.which("uv") or shutil.which("uv", path=ROOT / ".tools/bin")
# The oldest and the newest Python on each platform that the README promises.
PROMISED = [
    *((python, f"{chip}-manylinux_2_28") for python in ("3.11", "3.14") for chip in ("x86_64", "aarch64")),
    *((python, f"{chip}-apple-darwin") for python in ("3.11", "3.13") for chip in ("x86_64", "aarch64")),
]


@pytest.mark.skipif(not UV, reason="needs uv, which `make install` fetches")
@pytest.mark.parametrize(("python", "platform"), PROMISED)
def test_every_pin_is_built_for_each_promised_platform(python, platform):
    command = [UV, "pip", "compile", "--quiet", "pyproject.toml", "--constraints", "constraints.txt"]
    command += ["--only-binary", ":all:", "--python", sys.executable]
    command += ["--python-version", python, "--python-platform", platform]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}

    def resolve(*options):
        return subprocess.run([*command, *options], cwd=ROOT, env=environment, capture_output=True, text=True)

    done = resolve("--offline")  # from uv's cache, where it can
    done = resolve() if done.returncode else done
    if "Failed to fetch" in done.stderr:
        pytest.skip("needs the package index")
    assert done.returncode == 0, done.stderr
    assert "onnxruntime==" in done.stdout


@pytest.mark.parametrize(
    ("version", "platform", "fits"),
    [((3, 9), "darwin", False), ((3, 14), "darwin", False), ((3, 14), "linux", True), ((3, 15), "linux", False)],
)
def test_a_python_that_the_pins_do_not_fit_gives_way_to_one_that_uv_finds(tmp_path, version, platform, fits):
    python = tmp_path / "python"
    pretend = f"import sys; sys.version_info, sys.platform = {version}, '{platform}'"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{pretend}; $2"\n')
    python.chmod(0o755)
    for name in ("pyproject.toml", "constraints.txt", "uv"):
        (tmp_path / name).touch()
    command = ["make", "--dry-run", "-f", ROOT / "Makefile", "install", f"PYTHON={python}", "UV=uv"]
    planned = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert f"--python {python if fits else '3.13'} .venv" in planned


def test_a_python_with_neither_pip_nor_venv_is_told_what_to_install(tmp_path):
    for module in ("pip", "ensurepip"):
        (tmp_path / f"{module}.py").write_text("raise ImportError")
    command = [shutil.which("make"), "-f", ROOT / "Makefile", ".tools/bin/uv", f"PYTHON={sys.executable}"]
    done = subprocess.run(command, cwd=tmp_path, env={"PATH": os.defpath}, capture_output=True, text=True)
    assert done.returncode != 0
    assert done.stderr.splitlines()[0].endswith("sudo apt install python3-venv")


def test_railpack_and_the_procfile_start_the_same_command():
    start = json.loads((ROOT / "railpack.json").read_text())["deploy"]["startCommand"]
    assert (ROOT / "Procfile").read_text() == f"web: {start}\n"
