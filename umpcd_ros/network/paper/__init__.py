"""U-MPCD as published (Xie et al.), and the variants that the paper compares it with."""
