# Has the header, the ids and the order of the sweep's Detection3DArray.
std_msgs/Header header
string[] classes  # empty when there is no detection
DetectionUncertainty[] uncertainties
