"""From a page's pixels to its ink, and to the regions of it that hold drawings."""
