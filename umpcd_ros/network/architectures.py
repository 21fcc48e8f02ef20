"""The networks that a model folder may name."""

from umpcd_ros.network.base import Network
from umpcd_ros.network.edge import Edge, EdgeArchitecture

Architecture = EdgeArchitecture


def build(architecture: Architecture, classes: int) -> Network:
    return Edge(architecture, classes)
