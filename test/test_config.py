"""The shipped configuration and the manual keep up with the code."""

import re

import yaml

from umpcd_ros.messages.topics import TOPICS
from umpcd_ros.settings import NODE_NAME, Settings, is_live, load_settings
from umpcd_ros.shipped import SHIPPED

CONFIG = SHIPPED / "config"


def test_the_parameter_file_lists_every_parameter_at_its_default():
    text = (CONFIG / "detector.yaml").read_text()
    assert yaml.safe_load(text)["/**"]["ros__parameters"].keys() == Settings.model_fields.keys()
    assert load_settings(CONFIG / "detector.yaml") == Settings()
    live = set(re.findall(r"^ +(\w+):.*\(live\)", text, re.MULTILINE))
    assert live == set(filter(is_live, Settings.model_fields))


def test_rviz_and_nav2_listen_to_topics_that_the_node_has():
    for name in ("detector.rviz", "nav2_costmap.yaml"):
        text = yaml.safe_dump(yaml.safe_load((CONFIG / name).read_text()))
        wanted = set(re.findall(rf"{NODE_NAME}/(\w+)", text))
        assert wanted and wanted <= {topic.name for topic in TOPICS}


def test_the_manual_has_every_parameter_with_its_default_and_every_topic():
    manual = (SHIPPED / "docs/interfaces.md").read_text()
    for name, default in Settings().model_dump(mode="json").items():
        row = re.search(rf"^\| `{name}` \| `(.*?)` \|", manual, re.MULTILINE)
        assert row and yaml.safe_load(row[1]) == default, name
    for topic in TOPICS:
        assert f"| `~/{topic.name}` | `{topic.type_name.replace('/msg', '')}` |" in manual
