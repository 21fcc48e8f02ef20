# The sweep's stamp, and the frame that is tracked in.
std_msgs/Header header
bool over_ground  # false: there is no odometry, and velocities are relative to the own boat
geometry_msgs/Pose detection_frame  # where the frame of this sweep's detections lies in this one
Track[] tracks
