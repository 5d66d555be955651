"""A real S3 server on loopback, which tests can kill and start again."""

import json
import os
import shutil
import socket
import subprocess
import time
import uuid
from contextlib import ExitStack

import s3fs

KEY, SECRET = "molgraph-test-key", "molgraph-test-secret"
_PORTS = [f"{server}.port{kind}" for server in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]


class S3Server:
    """SeaweedFS, with its data in `folder`. A client that has `environment` set needs nothing else to reach it."""

    def __init__(self, folder):
        self._weed = os.environ.get("MOLGRAPH_TEST_WEED") or shutil.which("weed")
        if not self._weed:
            raise FileNotFoundError("SeaweedFS is missing: put `weed` on PATH, or its path in MOLGRAPH_TEST_WEED")
        self._folder = folder
        self._ports = dict(zip(_PORTS, _free_ports(len(_PORTS)), strict=True))
        self._process = None
        self.endpoint = f"http://127.0.0.1:{self._ports['s3.port']}"
        self.environment = {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.fs = s3fs.S3FileSystem(
            key=KEY,
            secret=SECRET,
            endpoint_url=self.endpoint,
            client_kwargs={"region_name": "us-east-1"},
            config_kwargs={"retries": {"max_attempts": 0}},
            use_listings_cache=False,
        )

    def start(self):
        """Start, or restart on the same port and data. It then reads at once, but a write can wait 15 s."""
        identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
        (self._folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = {
            "dir": ".",
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "master.electionTimeout": "200ms",
            "volume.max": 1000,
            "volume.minFreeSpace": 0,
            "s3": "true",
            "s3.port.iceberg": 0,
            "s3.config": "s3.json",
            **self._ports,
        }
        command = [self._weed, "server", *(f"-{name}={value}" for name, value in options.items())]
        with (self._folder / "weed.log").open("ab") as log:
            self._process = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)
        self._wait_until_ready()

    def kill(self):
        self._process.kill()
        self._process.wait()

    def new_folder(self):
        """The URL of an empty place for one test."""
        return f"s3://tests/{uuid.uuid4().hex}"

    def _wait_until_ready(self):
        deadline = time.monotonic() + 180
        while True:
            try:
                if not self.fs.exists("tests"):
                    self.fs.mkdir("tests")
                if not self.fs.exists("tests/ready"):
                    self.fs.pipe("tests/ready", bytes(4096))
                self.fs.cat("tests/ready")
                return
            except Exception as error:  # botocore has many ways to say "not yet"
                if self._process.poll() is not None or time.monotonic() > deadline:
                    self.kill()
                    raise RuntimeError(f"SeaweedFS did not start: see {self._folder / 'weed.log'}") from error
                time.sleep(0.2)


def _free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
