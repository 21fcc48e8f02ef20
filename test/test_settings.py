import pytest

from umpcd_ros.errors import InputError
from umpcd_ros.settings import Settings, load_settings


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"min_scor": 0.5}, "unknown parameter min_scor; did you mean min_score?"),
        ({"min_score": 50}, "parameter min_score: 50: Input should be less than or equal to 1"),
        ({"coast_time": float("nan")}, "parameter coast_time: nan"),
        ({"backend": "gpu"}, "'auto', 'tensorrt', 'cuda', 'cpu' or 'torch'"),
        ({"input_topics": ["/a", "/a"]}, "may be listed once"),
        ({"footprint": "1, 2"}, "write it as [[x, y]"),
        ({"footprint": "[[0, 0], [1, 1], [1, 0], [0, 1]]"}, "in order around the boat"),
    ],
)
def test_a_bad_value_is_refused_with_its_reason(values, message):
    with pytest.raises(InputError) as refusal:
        Settings().changed(values)
    assert message in str(refusal.value)


def test_only_thresholds_change_while_running():
    assert Settings().changed({"min_score": 0.7, "model": "edge"}, running=True).min_score == 0.7
    with pytest.raises(InputError, match="model is read when the node is configured"):
        Settings().changed({"model": "paper"}, running=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_parameter_file_is_read_as_ros_reads_it(tmp_path, encoding):
    path = tmp_path / "node.yaml"
    lines = [
        "/**: {ros__parameters: {min_score: 0.2, coast_time: 2, use_sim_time: true}}",
        "planner: {ros__parameters: {speed: 3}}",
        "boat: {umpcd_detector: {ros__parameters: {min_score: 0.4, output_frame: /map}}}",
    ]
    path.write_bytes("\r\n".join(lines).encode(encoding))
    assert load_settings(path) == Settings(min_score=0.4, coast_time=2.0, output_frame="map")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("min_score: 0.4", "no `umpcd_detector:`"),
        ("a: [", "not YAML"),
        ("umpcd_detector: {ros__parameters: {deskwe: false}}", "did you mean deskew"),
    ],
)
def test_a_bad_parameter_file_gets_one_line(tmp_path, text, message):
    path = tmp_path / "node.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=f"^{path}: .*{message}.*$"):
        load_settings(path)
