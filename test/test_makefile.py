import os
import subprocess

import pytest

from umpcd_ros.shipped import SHIPPED


@pytest.mark.parametrize(
    ("given", "played"), [([], "demo/harbour.mcap"), (["INPUT=a survey.bag"], "a survey.bag")]
)
def test_the_demo_plays_the_shipped_recording_unless_told_otherwise(given, played):
    show = ["make", "--silent", "--eval", 'show: ; @echo "$$INPUT"', "show", *given]
    said = subprocess.check_output(show, cwd=SHIPPED, env={"PATH": os.environ["PATH"]}, text=True)
    assert said.strip() == played
