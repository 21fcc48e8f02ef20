"""Answers into ROS messages, of whichever types are passed in: rclpy's or rosbags'."""
