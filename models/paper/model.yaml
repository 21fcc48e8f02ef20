format: 1
architecture:
  network: paper
  reach:
  - 70.4
  - 40.0
  - 10.0
  pillar: 0.2
  returns_a_pillar: 32
  intensity: ignored
  channels: 64
  attention_heads: 4
  backbone: hybrid
  fused_channels: 48
  squeeze_excitation: false
  anchors:
  - size:
    - 5.51
    - 2.11
    - 2.68
    bottom: -1.7
    matched: 0.5
    unmatched: 0.35
  - size:
    - 9.08
    - 3.04
    - 3.79
    bottom: -1.75
    matched: 0.5
    unmatched: 0.35
  - size:
    - 18.72
    - 4.99
    - 6.79
    bottom: -1.69
    matched: 0.5
    unmatched: 0.35
  - size:
    - 0.99
    - 0.99
    - 1.51
    bottom: -1.7
    matched: 0.5
    unmatched: 0.35
  heads: 2
  variances: true
  dropout: null
classes:
- small_boat
- medium_boat
- large_boat
- buoy
calibration:
  min_score: 0.5
  usual_disagreement: 0.00053253
  temperature: 0.9637
  class_bias:
    small_boat: -0.082513
    medium_boat: -0.043611
    large_boat: 0.22302
    buoy: -0.096897
  score:
    bias: -2.9919
    objectness: 0.72599
    least_objectness: 1.345
    mi: 0.080456
    support: 0.31507
    scatter: -0.43549
    relative_variance: -1.1828
    relative_disagreement: -0.053309
    length: -1.1538
    width: 0.48834
    range: -0.17472
    buoy: -1.1805
  placement:
    bias: 2.5846
    objectness: 0.60827
    least_objectness: 0.62312
    mi: 0.26497
    support: 0.23672
    scatter: -0.84504
    relative_variance: -2.0418
    relative_disagreement: 0.55055
    length: 0.21728
    width: 0.29336
    range: -1.5893
    buoy: 0.60439
  variances:
    along:
      scale: 326.66
      power: 1.2343
      weights:
        objectness: -0.2223
        least_objectness: -0.28417
        mi: 0.08269
        support: -1.006
        scatter: 0.95325
        relative_variance: -0.46632
        relative_disagreement: 0.31771
        length: 0.63369
        width: 0.34328
        range: 0.25041
        buoy: -1.0392
    across:
      scale: 0.0020354
      power: 0.6081
      weights:
        objectness: -0.33375
        least_objectness: -0.41405
        mi: -0.20285
        support: -0.39391
        scatter: 0.20007
        relative_variance: 0.36186
        relative_disagreement: -0.40996
        length: 0.79572
        width: -0.14191
        range: 0.91706
        buoy: -0.98946
    up:
      scale: 15.807
      power: 1.6845
      weights:
        objectness: -0.32104
        least_objectness: -0.3185
        mi: 0.4019
        support: -0.28344
        scatter: -0.11329
        relative_variance: -0.17934
        relative_disagreement: -0.26148
        length: -0.2732
        width: -0.17061
        range: -0.64503
        buoy: 0.1248
    length:
      scale: 0.97147
      power: 0.98714
      weights:
        objectness: -0.59408
        least_objectness: -0.36964
        mi: -0.013446
        support: -0.4388
        scatter: 1.4474
        relative_variance: -0.20887
        relative_disagreement: -0.76635
        length: -0.04711
        width: -0.040786
        range: -0.029494
        buoy: -0.69176
    width:
      scale: 0.0027698
      power: 0.82807
      weights:
        objectness: -0.34636
        least_objectness: -0.40121
        mi: -0.14188
        support: -0.064231
        scatter: -0.18381
        relative_variance: -0.049196
        relative_disagreement: -0.30054
        length: 0.22851
        width: 0.17559
        range: 0.62828
        buoy: -0.109
    height:
      scale: 0.12236
      power: 0.9898
      weights:
        objectness: -0.76731
        least_objectness: -0.51965
        mi: 0.054899
        support: -0.36208
        scatter: 0.16648
        relative_variance: -0.52375
        relative_disagreement: -0.37411
        length: 0.47651
        width: 0.18249
        range: -0.2607
        buoy: -0.065012
    yaw:
      scale: 0.0013674
      power: 0.9082
      weights:
        objectness: 0.03229
        least_objectness: -0.18204
        mi: 0.23606
        support: -0.25558
        scatter: -0.67154
        relative_variance: -0.37188
        relative_disagreement: -0.29236
        length: -0.099999
        width: 0.17987
        range: 0.91451
        buoy: 0.085455
training:
  version: 0.1.0
  data:
  - harbours-1
  - harbours-4
  frames: 28000
  from: null
  devices: 1
  steps: 5500
  batch: 14
  optimiser: muon
  rate: 0.0025
  weight_decay: 0.05
  schedule: level
  cooling: 0.5
  pasted: 3
  simulated: 0.25
  collage: 256
  repeated: 0.6
  seed: 0
