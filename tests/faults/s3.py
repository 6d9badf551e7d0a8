"""A real S3 server for the tests, and the environment in which a user's commands reach it."""

import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import fsspec
from support.commands import require

ACCESS_KEY, SECRET = "farkle:tester", "s3cr3t/0f+th3+t3sts"


@dataclass(frozen=True)
class Server:
    folder: Path
    endpoint: str
    process: subprocess.Popen

    @property
    def environment(self):
        """Everything is explicit, so that boto looks nowhere else for keys or for the server."""
        return {
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    @property
    def files(self):
        return fsspec.filesystem("s3", key=ACCESS_KEY, secret=SECRET, endpoint_url=self.endpoint)

    def content(self, url):
        """Every object under a URL, by its key from there."""
        self.files.invalidate_cache()
        prefix = url.removeprefix("s3://") + "/"
        return {path.removeprefix(prefix): data for path, data in self.files.cat(self.files.find(url)).items()}

    @contextmanager
    def holding_up(self, url):
        hold = self.folder / f"hold{url.removeprefix('s3:/')}".replace("/", "-")
        hold.touch()
        yield
        hold.unlink()

    def requests(self):
        return [tuple(line.split()) for line in (self.folder / "requests.log").read_text().splitlines()]


@contextmanager
def swift(folder):
    python = os.environ.get("FARKLE_SWIFT_PYTHON", "/usr/bin/python3")
    found = Path(python).exists() and not subprocess.run([python, "-c", "import swift"], capture_output=True).returncode
    require(found, f"needs OpenStack Swift under {python} (Debian: python3-swift)")
    command = [python, Path(__file__).with_name("swift_server.py"), folder, ACCESS_KEY, SECRET]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Server(folder, f"http://127.0.0.1:{int(server.stdout.readline())}", server)
        finally:
            server.kill()
