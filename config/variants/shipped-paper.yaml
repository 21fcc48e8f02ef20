# U-MPCD as `models/paper` was trained: on collages of crops, which a CPU can afford.
architecture:
  network: paper
  heads: 2
  intensity: ignored
steps: 5500
batch: 14
collage: 256
repeated: 0.6
rate: 2.5e-3
weight_decay: 0.05
cooling: 0.5
