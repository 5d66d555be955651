"""`molgraph extract` as a Ray job.

    ray job submit --runtime-env jobs/runtime-env.yaml -- python extract.py s3://archive/ --lake s3://results/lake

Failed documents are rows in the lake, not a failure of the job, which a scheduler would run again in vain.
"""

import sys

from molgraph.cli import main
from molgraph.cli.terminal import Exit

try:
    main(["extract", "--address", "auto", *sys.argv[1:]], prog_name="molgraph")
except SystemExit as end:
    if end.code != Exit.SOME_FAILED:
        raise
