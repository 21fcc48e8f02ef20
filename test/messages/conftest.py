import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from umpcd_ros.events import Answer, Track
from umpcd_ros.messages.bag_types import bag_types
from umpcd_ros.messages.topics import TOPICS
from umpcd_ros.records import Detection


@pytest.fixture
def hull():
    """A 10 by 4 by 2 m hull, off centre, turned by 30 degrees."""
    return Detection(
        id="7",
        label="medium_boat",
        score=0.75,
        probabilities={"small_boat": 0.25, "medium_boat": 0.5},
        center=(20.0, -8.0, 0.5),
        size=(10.0, 4.0, 2.0),
        yaw=np.radians(30),
        orientation=tuple(Rotation.from_euler("z", 30, degrees=True).as_quat()),
        sigma=(0.3, 0.2, 0.1, 0.8, 0.4, 0.2, 0.05),
        covariance=((0.0775, 0.02, 0.0), (0.02, 0.0525, 0.0), (0.0, 0.0, 0.01)),
        se=0.5,
        ae=0.375,
        mi=0.125,
        etv=0.25,
        atv=0.7325,
        level="moderate",
    )


@pytest.fixture
def answer(hull):
    track = Track(
        id="12",
        label="medium_boat",
        score=0.8,
        detection_id=None,
        center=(108.0, 220.0, 0.5),
        size=(10.0, 4.0, 2.0),
        yaw=0.0,
        orientation=(0, 0, 0, 1),
        velocity=(3, np.float32(-4)),
        covariance=((1, 2, 3), (2, 5, 6), (3, 6, 9)),
        velocity_covariance=((0.1, 0.02), (0.02, 0.3)),
        size_sigma=(0.5, 0.25, 0.125),
        cpa=14.0,
        tcpa=9.0,
        cpa_sigma=1.5,
        tcpa_sigma=0.5,
        age=4.0,
        unseen=0.25,
    )
    return Answer(
        source=0,
        stamp=1_700_000_000_123_456_789,
        frame_id="lidar",
        detections=(hull,),
        obstacles=np.asfortranarray([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]),
        tracks=(track,),
        track_frame_id="odom",
        over_ground=True,
        pose=np.array([[0.0, -1, 0, 100], [1, 0, 0, 200], [0, 0, 1, 0], [0, 0, 0, 1]]),
    )


@pytest.fixture
def received():
    """A topic's message for an answer, after a trip through its wire format."""
    store, types = bag_types()

    def through_cdr(name, answer):
        topic = next(topic for topic in TOPICS if topic.name == name)
        data = store.serialize_cdr(topic.fill(types, answer), topic.type_name)
        return store.deserialize_cdr(data, topic.type_name)

    return through_cdr
