"""`make demo`: a recording through the real node, and a picture of what came back."""
