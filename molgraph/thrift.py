"""Settings for a process that is molgraph's own, and one of as many as there are cores."""

import os

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
"""On arrays as small as ours, the libraries' thread pools only spin."""


def economise() -> None:
    """To be called before the heavy imports, and never in a caller's process."""
    os.environ.update(ONE_THREAD)
