import numpy as np
import pytest
import torch
from pydantic import TypeAdapter, ValidationError

from umpcd_ros.network.architectures import Architecture, build
from umpcd_ros.network.dropout import Dropout, SampledDropout
from umpcd_ros.network.edge import Edge, EdgeArchitecture

read = TypeAdapter(Architecture).validate_python


def look(network):
    columns = torch.randn(3, 400, generator=torch.Generator().manual_seed(0)) * 3
    with torch.no_grad():
        prepared = network.eval().prepare(columns)
        return network.interpret(prepared, network(*prepared.inputs.values()))


def test_each_pass_drops_its_own_channels_and_keeps_the_mean():
    passes = torch.stack(SampledDropout(Dropout(rate=0.4), 50).eval()(torch.ones(50)))
    assert (passes == 0).sum(dim=1).tolist() == [20] * 4
    assert len(passes.unique(dim=0)) == 4
    torch.testing.assert_close(passes.mean(dim=1), torch.ones(4))


def test_dropout_passes_differ_but_a_stored_model_always_answers_alike():
    architecture = read({"heads": 1, "dropout": {"passes": 3}})
    first, second = build(architecture, 2), build(architecture, 2)
    second.load_state_dict(first.state_dict())
    chances = look(first).opinions.probabilities
    assert chances.shape[1] == 3 and not np.allclose(chances[:, 0], chances[:, 1])
    np.testing.assert_array_equal(look(second).opinions.probabilities, chances)


def test_an_ensemble_is_merged_as_the_branches_of_one_network_are():
    ensemble = build(read({"network": "ensemble", "members": 2, "member": {"heads": 1}}), 2)
    branched = Edge(EdgeArchitecture(heads=2), 2)
    for member, branch in zip(ensemble.members, branched.branches, strict=True):
        member.trunk, member.branches[0] = branched.trunk, branch
    wanted, merged = look(branched).opinions, look(ensemble).opinions
    assert len(wanted.boxes)
    np.testing.assert_array_equal(merged.boxes, wanted.boxes)
    np.testing.assert_array_equal(merged.probabilities, wanted.probabilities)


def test_an_unknown_network_is_refused_with_the_choices():
    with pytest.raises(ValidationError, match="edge, paper or ensemble"):
        read({"network": "second"})
