"""What runs a network's graph, and the choice between them."""
