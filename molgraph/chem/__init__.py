"""From a drawing to a molecule: labels, stereo, the molblock and identifiers."""
