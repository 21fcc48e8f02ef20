"""The lifecycle node and the player: the only code that imports ROS."""
