import numpy as np
import pytest
import torch
import yaml

from umpcd_ros import Detector
from umpcd_ros.network.architectures import build
from umpcd_ros.runtime.folder import Card, ModelFolder
from umpcd_ros.shipped import SHIPPED
from umpcd_ros.training.job import take_over
from umpcd_ros.training.recipe import Recipe
from umpcd_ros.training.settling import settled
from umpcd_ros.training.tasks import task_for

VARIANTS = {path.stem: path for path in sorted((SHIPPED / "config" / "variants").glob("*.yaml"))}
HEADS = {"mc-dropout": 4, "edge-mc-dropout": 4, "ensemble": 2, "edge-ensemble": 2}
HEADS |= dict.fromkeys(["u-mpcd", "u-mpcd-any-data", "shipped-paper"], 2)
# These differ from another variant by a width or a recipe alone, and an export takes seconds.
SAME_GRAPH = {"attention-2", "attention-4", "hybrid-8", "u-mpcd-any-data", "shipped-paper"}


def shrunk(name, frames):
    stored = yaml.safe_load(VARIANTS[name].read_bytes())
    single = stored["architecture"]
    if "member" in single:
        single["members"], single = 2, single["member"]
    if single["network"] == "paper":
        single |= {"reach": [9.6, 9.6, 10], "channels": 16}
    if "collage" in stored:
        stored["collage"] = 96
    return settled(Recipe.model_validate(stored), frames, None)


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_builds_and_a_step_teaches_every_weight(name, frames):
    recipe = shrunk(name, frames)
    network = build(recipe.architecture, 2)
    task = task_for(network)
    batch = task.make_batch(network, frames, recipe, np.random.default_rng(0))
    sum(task.losses(network, batch).values()).backward()
    assert network.heads == HEADS.get(name, 1)
    for key, weight in network.named_parameters():
        if "second_looks" not in key:  # which are trained afterwards
            assert weight.grad is not None and weight.grad.isfinite().all(), key


@pytest.mark.parametrize("name", sorted(VARIANTS.keys() - SAME_GRAPH))
def test_a_variant_exports_and_loads_as_one_model(name, frames, tmp_path):
    architecture = shrunk(name, frames).architecture
    card = Card(architecture=architecture, classes=frames.classes)
    ModelFolder.create(tmp_path, card, build(architecture, 2))
    detector = Detector.load(tmp_path, "cpu")  # which checks the graph against torch's answer
    assert detector.look(frames[0].points)[0].boxes.shape[1:] == (HEADS.get(name, 1), 7)


def test_fine_tuning_keeps_each_anchors_logits_for_the_classes_it_knows(frames, monkeypatch):
    architecture = shrunk("pointpillars", frames).architecture
    old, new = build(architecture, 2), build(architecture, 3)
    start = ModelFolder(SHIPPED, Card(architecture=architecture, classes=("boat", "buoy")))
    monkeypatch.setattr(start, "network", lambda: old)
    take_over(new, ("buoy", "ship", "other"), start)
    was, now = (each.dense_heads[0].kinds.weight.unflatten(0, (6, -1)) for each in (old, new))
    assert torch.equal(now[:, [0, 3]], was[:, [1, 2]])
    assert torch.equal(new.dense_heads[0].boxes.weight, old.dense_heads[0].boxes.weight)
