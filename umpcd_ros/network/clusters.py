"""Groups the cells' votes into objects, once for all heads, so that every head speaks on each."""

import numpy as np

from umpcd_ros.records import Floats, Integers, Opinions

SAME_OBJECT = 0.62  # how far a vote's centre may lie from a seed's, in lengths and widths
ABOARD = 0.6  # a group with this share of its cells inside a surer box is part of that object


def cluster(
    presence: Floats, boxes: Floats, variances: Floats, kinds: Floats, xy: Floats
) -> Opinions:
    """Per head and cell: presence (H, M, 1), boxes and variances (H, M, 7), kinds (H, M, C)."""
    if not len(xy):
        return Opinions.none(len(boxes), kinds.shape[-1])
    doubt = (variances[..., :2] / boxes[..., 3:5] ** 2).sum(axis=-1, keepdims=True) + 0.003
    weight = presence / doubt
    twice = 2 * boxes[..., 6:]
    # In this form boxes can be averaged.
    forms = np.concatenate([boxes[..., :6], np.cos(twice), np.sin(twice)], axis=-1)
    trust = weight.sum(axis=0)
    agreed = (forms * weight).sum(axis=0) / trust
    group = _groups(agreed, trust[:, 0], xy)

    members = (group == np.arange(group.max() + 1)[:, None]).astype(np.float32)
    support = members.sum(axis=1)
    # Each head's box comes from the cells that it trusts; its belief, from those that any does.
    sums = members @ np.concatenate(
        [weight, forms * weight, variances * weight, kinds * weight], axis=-1
    )
    means = sums[..., 1:] / sums[..., :1]
    belief = presence.max(axis=0) ** 2
    present = (members @ (presence * belief)) / (members @ belief)
    yaw = np.arctan2(means[..., 7:8], means[..., 6:7]) / 2
    middle = means.mean(axis=0)
    astray = ((agreed[:, :2] - middle[group, :2]) ** 2).sum(axis=1, keepdims=True)
    scatter = np.sqrt((members @ (astray * trust) / (members @ trust))[:, 0]) / middle[:, 3]
    return Opinions(
        np.concatenate([means[..., 15:] * present, 1 - present], axis=-1).swapaxes(0, 1),
        np.concatenate([means[..., :6], yaw], axis=-1).swapaxes(0, 1),
        means[..., 8:15].swapaxes(0, 1),
        support,
        scatter,
    )


def _groups(forms: Floats, trust: Floats, xy: Floats) -> Integers:
    """Each cell's object. The surest vote left seeds one, and takes the votes that land near it."""
    centres, spots = forms[:, 0] + 1j * forms[:, 1], xy[:, 0] + 1j * xy[:, 1]
    unturn = np.exp(-0.5j * np.arctan2(forms[:, 7], forms[:, 6]))
    group = np.full(len(forms), -1)
    left = np.argsort(-trust, kind="stable")
    seeds: list[int] = []
    while len(left):
        seed = left[0]
        offset = (centres[left] - centres[seed]) * unturn[seed]
        length, width = np.maximum(forms[seed, 3:5], 1.2)
        near = (offset.real / length) ** 2 + (offset.imag / width) ** 2 < SAME_OBJECT**2
        near[0] = True
        group[left[near]] = len(seeds)
        seeds.append(seed)
        left = left[~near]

    # Hulls cannot overlap, so votes from within a surer hull that name another are its strays.
    inside = (spots - centres[seeds, None]) * unturn[seeds, None]
    aboard = np.abs(inside.real) < forms[seeds, 3:4] / 2 + 0.3
    aboard &= np.abs(inside.imag) < forms[seeds, 4:5] / 2 + 0.3
    members = (group == np.arange(len(seeds))[:, None]).astype(np.float32)
    share = np.tril(members @ aboard.T.astype(np.float32), -1) / members.sum(axis=1, keepdims=True)
    into = np.where(share.max(axis=1) >= ABOARD, share.argmax(axis=1), np.arange(len(seeds)))
    for index in range(len(seeds)):
        into[index] = into[into[index]]
    return np.unique(into, return_inverse=True)[1][group]
