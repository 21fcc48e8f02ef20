# One object followed over time. Metres, radians and seconds; matrices are row-major.

string id
string label
float64 score
string detection_id  # the detection of this sweep that it took; empty while it coasts

geometry_msgs/Pose pose  # of the box's centre; x is along the hull
geometry_msgs/Vector3 size
geometry_msgs/Vector3 size_sigma
float64[9] covariance  # of the centre

geometry_msgs/Vector3 velocity  # z is 0
float64[4] velocity_covariance  # of x and y

float64 cpa   # least distance between its centre and the own boat from now on
float64 tcpa  # seconds until then; 0 when the two are drawing apart
float64 cpa_sigma
float64 tcpa_sigma

float64 age     # seconds since it was first seen
float64 unseen  # seconds since it was last seen
