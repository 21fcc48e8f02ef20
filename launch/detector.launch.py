"""The detector, and on request a recording to feed it and RViz to watch it."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

PACKAGE = "umpcd_ros"


def generate_launch_description():
    defaults = Path(get_package_share_directory(PACKAGE), "config", "detector.yaml")
    arguments = {
        "params_file": (str(defaults), "ROS 2 parameter file."),
        "model": ("", "A shipped model's name, or a model folder. Empty: as in params_file."),
        "input_topic": ("", "PointCloud2 topic; commas part several. Empty: as in params_file."),
        "namespace": ("", "Namespace of the node, and so of its topics."),
        "bag": ("", "A recording to play into the node: anything that `umpcd detect` reads."),
        "rviz": ("false", "Whether to open RViz."),
    }
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=_processes)])


def _processes(context):
    given = context.launch_configurations
    topics = [topic.strip() for topic in given["input_topic"].split(",") if topic.strip()]
    overrides = {
        "model": given["model"],
        "input_topics": topics,
        "use_sim_time": bool(given["bag"]),
    }
    if not Path(given["params_file"]).is_file():  # launch would warn, and go on without it
        raise FileNotFoundError(f"params_file: no such file: {given['params_file']}")
    yield Node(
        package=PACKAGE,
        executable="umpcd_detector",
        namespace=given["namespace"],
        parameters=[
            given["params_file"],
            {key: value for key, value in overrides.items() if value},
        ],
        output="screen",
    )
