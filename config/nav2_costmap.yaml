# A Nav2 local costmap from ~/obstacles. Merge it into your Nav2 parameters.
# It needs ros-$ROS_DISTRO-spatio-temporal-voxel-layer. Open water returns nothing, so no ray ever
# clears the place where a boat was: Nav2's own obstacle layer would keep its trail for ever.
local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom  # z is up, and 0 at the waterline
      robot_base_frame: base_link
      footprint: "[[3.0, 0.0], [1.0, 1.2], [-3.0, 1.2], [-3.0, -1.2], [1.0, -1.2]]"  # yours
      rolling_window: true
      width: 200  # metres
      height: 200
      resolution: 0.5
      update_frequency: 5.0
      publish_frequency: 1.0
      track_unknown_space: false
      plugins: [boats, inflation]
      boats:
        plugin: spatio_temporal_voxel_layer/SpatioTemporalVoxelLayer
        voxel_size: 0.5
        decay_model: 0    # linear
        voxel_decay: 3.0  # seconds for which a return stays; a boat at 5 m/s trails 15 m
        mark_threshold: 0
        combination_method: 1
        transform_tolerance: 0.3
        observation_sources: detector
        detector:
          topic: /umpcd_detector/obstacles
          data_type: PointCloud2
          marking: true
          clearing: false
          clear_after_reading: true   # or the last cloud would be marked again and again
          expected_update_rate: 0.5   # seconds; a silent detector makes the costmap stale
          obstacle_range: 100.0
          filter: passthrough         # applies the two heights
          min_obstacle_height: -5.0   # the water is already gone, and a roll lowers a far hull
          max_obstacle_height: 4.0    # your air draught and a margin: a higher bridge is no wall
      inflation:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 10.0
        cost_scaling_factor: 0.4
