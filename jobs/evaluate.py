"""`molgraph evaluate` as a Ray job, on the cores of one node. Its rows and its report are kept in MLflow.

ray job submit --runtime-env jobs/runtime-env.yaml -- python evaluate.py s3://sets/uspto.parquet
"""

import sys

from molgraph.cli import main

main(["evaluate", *sys.argv[1:]], prog_name="molgraph")
