format: 1
architecture:
  network: edge
  pillar_centimetres: 50
  returns_a_pillar: 6
  intensity: ignored
  channels:
  - 32
  - 64
  - 96
  - 128
  - 128
  heads: 2
  dropout: null
  solid_from: 0.1
classes:
- small_boat
- medium_boat
- large_boat
- buoy
calibration:
  min_score: 0.5
  usual_disagreement: 0.0029297
  temperature: 0.71682
  class_bias:
    small_boat: -0.12718
    medium_boat: -0.26703
    large_boat: -0.32625
    buoy: 0.72047
  score:
    bias: -0.75309
    objectness: 0.91529
    least_objectness: 0.097522
    mi: -0.045247
    support: 0.19484
    scatter: -0.02171
    relative_variance: 0.09533
    relative_disagreement: -0.039845
    length: -0.057264
    width: 0.019522
    range: 0.044116
    buoy: 0.087817
  placement:
    bias: -1.9565
    objectness: 0.27792
    least_objectness: -0.14531
    mi: 0.041887
    support: 0.14807
    scatter: -0.060127
    relative_variance: -1.5962
    relative_disagreement: 0.15542
    length: -0.046413
    width: -0.12793
    range: 0.01524
    buoy: -0.31861
  variances:
    along:
      scale: 1.0468
      power: 1.0848
      weights:
        objectness: -0.014996
        least_objectness: 0.046819
        mi: 0.031916
        support: -0.083325
        scatter: 0.023899
        relative_variance: -0.0013976
        relative_disagreement: -0.10845
        length: -0.24536
        width: 0.031931
        range: -0.011728
        buoy: -0.0065215
    across:
      scale: 0.488
      power: 1.0339
      weights:
        objectness: -0.012598
        least_objectness: 0.024535
        mi: -0.055004
        support: 0.010651
        scatter: 0.0063897
        relative_variance: -0.04173
        relative_disagreement: 0.034401
        length: -0.14072
        width: -0.015926
        range: 0.17884
        buoy: -0.41444
    up:
      scale: 0.93284
      power: 1.043
      weights:
        objectness: 0.074131
        least_objectness: -0.028774
        mi: -0.0026478
        support: -0.0047407
        scatter: -0.10558
        relative_variance: 0.12372
        relative_disagreement: 0.045923
        length: 0.10738
        width: -0.2646
        range: 0.035281
        buoy: 0.22161
    length:
      scale: 1.0282
      power: 0.98558
      weights:
        objectness: -0.23084
        least_objectness: 0.25686
        mi: 0.03101
        support: 0.19199
        scatter: -0.059245
        relative_variance: 0.24151
        relative_disagreement: -0.079646
        length: -0.52679
        width: 0.48532
        range: 0.031997
        buoy: -0.68277
    width:
      scale: 1.2538
      power: 1.1765
      weights:
        objectness: 0.013434
        least_objectness: 0.037068
        mi: -0.024407
        support: -0.079536
        scatter: -0.017159
        relative_variance: 0.02233
        relative_disagreement: 0.022686
        length: 0.071646
        width: -0.27945
        range: -0.0041629
        buoy: -0.10882
    height:
      scale: 1.6852
      power: 1.0194
      weights:
        objectness: -0.022204
        least_objectness: 0.08993
        mi: 0.015505
        support: -0.0084287
        scatter: -0.079119
        relative_variance: 0.21614
        relative_disagreement: 0.044638
        length: 0.47398
        width: -0.47559
        range: -0.15727
        buoy: 0.53995
    yaw:
      scale: 0.45622
      power: 1.074
      weights:
        objectness: -0.11704
        least_objectness: 0.08922
        mi: -0.030272
        support: 0.11262
        scatter: -0.030412
        relative_variance: -0.12957
        relative_disagreement: 0.024951
        length: 0.12614
        width: -0.15762
        range: 0.062373
        buoy: -0.79871
training:
  version: 0.1.0
  data:
  - harbours-1
  - harbours-4
  frames: 28000
  from: null
  devices: 1
  steps: 21000
  batch: 16
  optimiser: muon
  rate: 0.003
  weight_decay: 0.15
  schedule: level
  cooling: 0.7
  pasted: 3
  simulated: 0.25
  collage: null
  repeated: 0
  seed: 0
