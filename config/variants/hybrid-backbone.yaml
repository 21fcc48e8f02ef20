# PointPillars with the hybrid backbone: Table III.
architecture:
  network: paper
  attention_heads: 0
  heads: 1
  variances: false
  anchors:  # Table II, for the Thames. Leave them out to have them taken from your labels.
    - {size: [8.64, 2.67, 6.86], bottom: -4.71}
    - {size: [14.09, 4.54, 12.03], bottom: -5.34}
    - {size: [27.25, 5.78, 10.87], bottom: -6.49, matched: 0.6}
steps: 172000  # 120 epochs of 8,600 frames
batch: 6
optimiser: adamw
schedule: one_cycle
cooling: 0.6
rate: 5.0e-4
weight_decay: 0.01
