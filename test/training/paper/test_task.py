import numpy as np
import pytest
import torch
from scipy import stats

from umpcd_ros.geometry.boxes import bev_iou, points_in_boxes
from umpcd_ros.network.paper import anchors
from umpcd_ros.network.paper.architecture import Anchor, PaperArchitecture
from umpcd_ros.network.paper.network import Paper
from umpcd_ros.network.paper.pillars import PADDED, pillars_of
from umpcd_ros.training import losses, paper_task
from umpcd_ros.training.anchor_targets import BACKGROUND, IGNORED, match
from umpcd_ros.training.collage import collage
from umpcd_ros.training.loop import Trainee
from umpcd_ros.training.recipe import Recipe
from umpcd_ros.training.settling import settled

SMALL = PaperArchitecture(
    reach=(9.6, 9.6, 10),
    channels=16,
    intensity="ignored",
    anchors=(Anchor(size=(6, 2, 2), bottom=-2), Anchor(size=(1, 1, 1), bottom=-2, matched=0.6)),
)


def batch_of(network, frames, **fields):
    return paper_task.make_batch(network, frames, Recipe(**fields), np.random.default_rng(0))


def test_the_variance_losses_are_negative_log_likelihoods():
    residual, log_variance = torch.tensor([0.3, -2.0, 0.01]), torch.tensor([-1.0, 0.5, -9.0])
    normal = -stats.norm.logpdf(residual, scale=np.exp(log_variance.numpy() / 2))
    angular = -stats.vonmises.logpdf(2 * residual, np.exp(-log_variance.numpy()))
    constant = np.log(2 * np.pi)
    got = losses.gaussian_loss(residual, log_variance)
    np.testing.assert_allclose(got, normal - constant / 2, atol=1e-4)
    got = losses.von_mises_loss(residual, log_variance)
    np.testing.assert_allclose(got, angular - constant, atol=1e-3)


def test_the_focal_loss_weighs_objects_and_background_apart():
    logits = torch.tensor([0.2, 0.3, 0.5]).log().expand(2, 3)
    wanted = [-0.25 * 0.8**2 * np.log(0.2), -0.75 * 0.5**2 * np.log(0.5)]
    assert losses.focal_loss(logits, torch.tensor([0, 2])).tolist() == pytest.approx(wanted)


@pytest.mark.parametrize("yaw", [0, -np.pi / 2])
def test_anchors_are_matched_by_their_true_overlap_with_an_upright_box(yaw):
    box, network = np.array([[1.13, -2.31, 0, 7, 2.4, 2, yaw]]), Paper(SMALL, 2)
    iou = bev_iou(network.anchors_at(torch.arange(48 * 48)).numpy(), box).reshape(-1, 4)
    wanted = np.select([iou >= 0.5, iou >= 0.35], [0, IGNORED], BACKGROUND)
    np.testing.assert_array_equal(match(box, (48, 48), SMALL).owners, wanted)


def test_a_box_that_fits_no_anchor_still_gets_one_and_one_off_the_grid_none():
    boxes = np.array([[2.1, 2.1, 0, 0.3, 0.3, 1, 0], [30, 0, 0, 6, 2, 2, 0]])
    counts = match(boxes, (48, 48), SMALL).counts
    assert counts[0] > 0 == counts[1]


@pytest.mark.parametrize(("repeated", "shown"), [(0, [0, 1]), (1, [0, 0])])
def test_each_head_is_taught_the_boxes_of_its_own_input(frames, repeated, shown):
    network = Paper(SMALL, 2)
    batch = batch_of(network, frames[:2], repeated=repeated)
    for targets, index in zip(batch["targets"], shown, strict=True):
        laid = network.anchors_at(torch.arange(48 * 48))[targets["states"].flatten() > 0]
        boxes, _ = anchors.decode(torch.nn.functional.pad(targets["residuals"], (0, 7)), laid)
        assert set(targets["labels"].tolist()) == {0, 1}
        np.testing.assert_allclose(boxes, frames[index].boxes[targets["labels"]], atol=1e-5)


def test_training_convolves_the_stacked_pseudo_images(frames):
    network = Paper(SMALL, 2).eval()
    images = torch.zeros(4, 96 * 96 + 1, 16)
    for image, frame in zip(images, frames, strict=True):
        pillars = pillars_of(torch.from_numpy(frame.points.T), SMALL, PADDED)
        image[pillars.cells] = network.pillars(pillars.returns, pillars.seats).detach()
    stacked = torch.cat([images[:2, :-1], images[2:, :-1]], dim=2).view(2, 96, 96, 32)
    batch = batch_of(network, frames)
    got = paper_task._convolved(network, network.pillars(batch["returns"], batch["seats"]), batch)
    for stem, convolved in zip(network.backbone.stems, got, strict=True):
        torch.testing.assert_close(convolved, stem(stacked.permute(0, 3, 1, 2)), atol=1e-4, rtol=0)


@pytest.mark.parametrize("seed", range(3))
def test_a_collage_moves_whole_objects_with_their_boxes_and_keeps_them_apart(frames, seed):
    sheet = collage(frames, 192, SMALL, np.random.default_rng(seed))
    moved = np.column_stack([(sheet.spots.T + 0.5) * 0.2 - 9.6, sheet.columns[2]])
    assert len(sheet.boxes) >= 6
    assert (points_in_boxes(moved, sheet.boxes, 0.15).sum(axis=1) == 200).all()
    assert np.abs(sheet.columns[:2]).max() < 9.6 < moved.max()


def test_a_sheet_too_small_for_any_patch_is_a_plain_crop(frames):
    sheet = collage(frames, 16, SMALL, np.random.default_rng(0))
    assert sheet.spots.size and sheet.spots.min() >= 0 and sheet.spots.max() < 16


def test_anchors_and_intensity_are_taken_from_the_data(frames):
    recipe = settled(Recipe(architecture=PaperArchitecture()), frames, None)
    assert recipe.architecture.anchors == (
        Anchor(size=(6, 2.2, 2), bottom=-2),
        Anchor(size=(1, 1, 1), bottom=-2),
    )
    assert recipe.architecture.intensity == pytest.approx(99, abs=1)
    assert recipe.batch == 6
    tuned = settled(Recipe(architecture=PaperArchitecture(), batch=2), frames, SMALL)
    assert (tuned.architecture.anchors, tuned.batch) == (SMALL.anchors, 2)


def test_one_cycle_is_torchs():
    recipe = Recipe(schedule="one_cycle", steps=1000, rate=0.01, cooling=0.6)
    optimiser = torch.optim.SGD([torch.zeros(1)])
    cycle = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, 1000, pct_start=0.4, div_factor=10)
    for step in range(999):
        assert recipe.rate_at(step) == pytest.approx(cycle.get_last_lr()[0], abs=1e-4)
        optimiser.step()
        cycle.step()


def test_it_overfits_a_few_scenes(frames):
    torch.manual_seed(0)
    network, recipe = Paper(SMALL, 2), Recipe(steps=70, rate=0.01, weight_decay=0.04, cooling=0.6)
    optimisers = Trainee(network, recipe, frames, frames, 1, 0).configure_optimizers()
    batch = batch_of(network, [frames[0], frames[1]] * 2)
    for step in range(recipe.steps):
        network.zero_grad()
        sum(paper_task.losses(network, batch).values()).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = recipe.rate_at(step)
            optimiser.step()

    network.eval()
    for frame in frames[:2]:
        with torch.no_grad():
            prepared = network.prepare(torch.from_numpy(frame.points.T))
            opinions = network.interpret(prepared, network(*prepared.inputs.values())).opinions
        for head in range(2):
            iou = bev_iou(frame.boxes, opinions.boxes[:2, head])
            assert (iou.max(axis=1) > [0.7, 0.5]).all()
            kinds = opinions.probabilities[iou.argmax(axis=1), head, :-1].argmax(axis=1)
            assert kinds.tolist() == [0, 1]
