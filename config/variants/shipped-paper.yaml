# U-MPCD as for `models/paper`: trained on collages of crops, which a CPU can afford.
architecture:
  network: paper
  heads: 2
  intensity: ignored
steps: 12500
batch: 20
collage: 320
repeated: 0.85
rate: 2.0e-3
weight_decay: 0.05
cooling: 0.7
