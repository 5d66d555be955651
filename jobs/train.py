"""`molgraph train` as a Ray job. The paths must be the same on every node.

ray job submit --runtime-env jobs/runtime-env.yaml -- python train.py --out /mnt/models/a --workers 4 --device cuda
"""

import sys

from molgraph.cli import main

main(["train", "--address", "auto", *sys.argv[1:]], prog_name="molgraph")
