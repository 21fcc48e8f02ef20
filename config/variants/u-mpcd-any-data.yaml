# U-MPCD with an anchor for each class, taken from the labels: for SeePerSea, or your own data.
architecture:
  network: paper
  heads: 2
steps: 344000  # 120 epochs of 8,600 frames, for each head
batch: 6  # 3 pairs
optimiser: adamw
schedule: one_cycle
cooling: 0.6
rate: 5.0e-4
weight_decay: 0.01
