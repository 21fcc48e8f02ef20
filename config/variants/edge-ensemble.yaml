# A deep ensemble of `edge` networks with one branch each.
architecture:
  network: ensemble
  members: 4
  member: {network: edge, heads: 1}
batch: 32  # 8 for each member
