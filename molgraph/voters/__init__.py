"""Outside recognisers that may be asked for a second opinion."""
