"""From the ink of a region to its drawings: keypoints, the supergraph, and its connected parts."""
