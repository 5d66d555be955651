"""Measures planning a million documents, for a new lake and for one that has them all.

python -m tests.pipeline.million
"""

import resource
import subprocess
import sys
import tempfile
import time
from hashlib import sha256

from molgraph.lake.records import Contents, DocumentRow
from molgraph.lake.store import Store
from molgraph.lake.writer import Run, open_writer
from molgraph.pipeline.extraction import plan
from molgraph.pipeline.progress import Progress
from molgraph.sources import Source

RUN = Run("20270102-120000-abcdef", "0123456789abcdef", "0123456789abcdef")


def listing():
    for n in range(1_000_000):
        archive = f"s3://archive/uspto/grant_pdf_{n // 6000:08}.tar"
        url = f"{archive}!/P20170103-20170103/09/{n // 1000:03}/{n % 1000:03}/09{n:06}.pdf"
        yield Source(url, 1_000_000 + n, f"{n // 6000:032x}", {"family": str(n // 3)}, archive)


def fill(lake):
    with open_writer(Store(lake), RUN) as writer:
        for n, source in enumerate(listing(), 1):
            digest = sha256(source.url.encode()).hexdigest()
            writer.admit(DocumentRow(source.url, source.size, source.stamp, source.metadata, digest, page_count=1))
            writer.add(digest, Contents([{"page": 1, "status": "ok", "structure_count": 0}]))
            if n % 500 == 0:
                writer.commit()


def measure(lake):
    started = time.monotonic()
    with open_writer(Store(lake), RUN) as writer:
        planned = list(plan(listing(), writer, Progress(RUN.run_id, lake)))
        writer.drop_vanished_members()
    usage = resource.getrusage(resource.RUSAGE_SELF)
    sys.stdout.write(
        f"{len(planned):,} to read: {time.monotonic() - started:.0f} s, "
        f"{usage.ru_utime + usage.ru_stime:.0f} CPU s, {usage.ru_maxrss / 2**20:.2f} GB\n"
    )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        {"fill": fill, "measure": measure}[sys.argv[1]](sys.argv[2])
    else:
        with tempfile.TemporaryDirectory() as lake:
            for step in ("measure", "fill", "measure"):
                subprocess.run([sys.executable, "-m", __spec__.name, step, lake], check=True)
