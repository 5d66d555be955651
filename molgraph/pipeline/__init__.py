"""The extraction job: `extraction` sets it up, `job` steers documents through it, and a `crew` of Ray actors reads."""
