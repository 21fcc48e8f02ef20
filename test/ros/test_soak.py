from benchmarks.node_soak import soak


def test_the_node_answers_every_good_sweep_through_bad_clouds_and_cycles():
    outcome = soak(sweeps=200, cycles=4)
    assert (outcome.answered, outcome.bad) == (200, 8)
    assert outcome.with_boats > 100
    assert "Traceback" not in outcome.log
    assert outcome.megabytes[-1] < 1.25 * outcome.megabytes[1]
