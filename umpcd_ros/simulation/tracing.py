"""Rays against meshes, on Embree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from umpcd_ros.errors import InputError
from umpcd_ros.records import Floats, Integers
from umpcd_ros.simulation.shapes import Mesh, joined

try:
    from embreex.mesh_construction import TriangleMesh
    from embreex.rtcore_scene import EmbreeScene
except ImportError as error:
    raise InputError("the simulator needs Embree: pip install 'umpcd_ros[simulate]'") from error

LAND, WATER, OWN_BOAT = -1, -2, -3  # owners of a return; from 0 up they are objects


@dataclass(frozen=True)
class Hits:
    distance: Floats  # (R,): infinite for a miss
    brightness: Floats  # (R,): the share of a white wall's echo that the surface sends back
    owner: Integers  # (R,)

    def nearer(self, other: "Hits") -> "Hits":
        mine = self.distance <= other.distance
        return Hits(
            np.where(mine, self.distance, other.distance),
            np.where(mine, self.brightness, other.brightness),
            np.where(mine, self.owner, other.owner),
        )


class Solids:
    def __init__(self, meshes: Sequence[Mesh], owners: Sequence[int]) -> None:
        mesh = joined(meshes)
        self._materials = mesh.materials
        self._owners = np.repeat(owners, [len(part.triangles) for part in meshes])
        self._scene = EmbreeScene()
        if meshes:
            TriangleMesh(self._scene, mesh.triangles.astype(np.float32))

    def trace(self, origins: Floats, directions: Floats) -> Hits:
        count = len(directions)
        hits = Hits(np.full(count, np.inf), np.zeros(count), np.full(count, WATER))
        if not count or not len(self._owners):
            return hits
        rays = (np.ascontiguousarray(part, np.float32) for part in (origins, directions))
        found = self._scene.run(*rays, output=True)
        struck = np.flatnonzero(found["primID"] >= 0)
        face, normal = found["primID"][struck], found["Ng"][struck]
        facing = np.abs(np.einsum("ij,ij->i", normal, directions[struck]))
        facing /= np.sqrt(np.einsum("ij,ij->i", normal, normal)) + 1e-20
        reflectivity, gloss = self._materials[face].T
        hits.distance[struck] = found["tfar"][struck]
        hits.brightness[struck] = reflectivity * facing ** (0.5 + 1.6 * gloss)
        hits.owner[struck] = self._owners[face]
        return hits
