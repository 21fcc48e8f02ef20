# `edge` with one branch and Monte Carlo dropout.
architecture:
  network: edge
  heads: 1
  dropout: {rate: 0.4, passes: 4}
batch: 8
