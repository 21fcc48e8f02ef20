"""Installs into a new environment that is set up like a boat's computer, and has no ROS."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    not os.environ.get("UMPCD_INSTALL_TESTS"), reason="downloads packages: run make test-install"
)

ROOT = Path(__file__).parents[2]
FOR_TRAINING = {"lightning", "tensorboard", "onnx", "onnxscript", "embreex", "matplotlib"}
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


def run(*command, cwd="/", **options):
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Computer:
    def __init__(self, folder):
        self.folder = folder
        run(sys.executable, "-m", "venv", folder)
        own = [f"{name}=={version(name).partition('+')[0]}" for name in ("torch", "onnxruntime")]
        self.pip("install", "--no-compile", "numpy==1.26.4", *own)
        self.came_with = self.packages()

    def pip(self, *arguments):
        return run(self.folder / "bin/pip", *arguments)

    def packages(self):
        listed = json.loads(self.pip("list", "--format", "json"))
        return {each["name"].lower(): each["version"] for each in listed}

    def detect(self):
        recording = shutil.copy(ROOT / "demo/harbour.mcap", self.folder)
        lines = run(self.folder / "bin/umpcd", "detect", recording, "--end", "0.5").splitlines()
        return [json.loads(line) for line in lines]


@pytest.fixture(scope="module")
def computer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("computer")
    yield Computer(folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    # From a copy, since setuptools would put the leavings of earlier builds into the wheel.
    source = tmp_path_factory.mktemp("wheel") / "source"
    leavings = shutil.ignore_patterns(".*", "build", "out", "runs", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, source, ignore=leavings)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", source.parent, source)
    return next(source.parent.glob("*.whl"))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_install_detects_boats_and_leaves_the_computers_own_packages(computer, wheel, source):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    computer.pip("uninstall", "--yes", "umpcd_ros")
    computer.pip("install", "--no-compile", wheel if source == "wheel" else f"git+{ROOT.as_uri()}")

    now = computer.packages()
    for name in ("numpy", "torch", "onnxruntime"):
        assert now[name] == computer.came_with[name]
    assert not now.keys() & {*FOR_TRAINING, "rclpy"}

    records = computer.detect()
    assert len(records) >= 3
    assert all(record["status"] == "ok" for record in records)
    assert any(record["detections"] for record in records)


@pytest.mark.parametrize("python", ["3.10", "3.12"])
def test_base_install_resolves_for_a_jetson(wheel, python):
    resolved = run(
        *(sys.executable, "-m", "uv", "pip", "compile", "-", "--no-annotate"),
        *("--python-platform", "aarch64-manylinux_2_35", "--python-version", python),
        input=f"{wheel}\nnumpy==1.26.4\ntorch==2.5.1\n",
    )
    names = set(re.findall(r"^([\w-]+)==", resolved, re.MULTILINE))
    assert {"rosbags", "scipy"} <= names
    assert not names & {*FOR_TRAINING, "onnxruntime", "onnxruntime-gpu", "tensorrt"}
