"""The analyst's side of a lake: search, corrections, exports and reports. None of it needs torch or Ray."""
