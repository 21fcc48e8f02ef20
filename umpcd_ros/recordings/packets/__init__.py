"""Raw UDP packets of Velodyne and Ouster LiDARs, through their decoders, into sweeps."""
