"""A procedural harbour, seen by a ray-cast LiDAR."""
