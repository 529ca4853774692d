import subprocess
from contextlib import contextmanager

import httpx
import psutil

from tests.helpers import program


class Server:
    """The real `kq-serve`, on loopback."""

    def __init__(self):
        self.port = 0
        self.start()

    def start(self, *flags):
        self.process = subprocess.Popen(
            [program("kq-serve"), "--port", str(self.port), *flags],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.address = self.process.stdout.readline().decode().strip()
        url = httpx.URL(self.address)
        self.port, self.token, self.base = (
            url.port,
            url.params["token"],
            f"http://{url.host}:{url.port}",
        )
        self.client = httpx.Client(base_url=self.base, timeout=60, trust_env=False)
        self.client.get(self.address).raise_for_status()

    def stop(self):
        self.client.close()
        self.process.kill()
        assert b"Traceback" not in self.process.communicate()[1]

    def restart(self, *flags):
        self.stop()
        self.start(*flags)

    def upload(self, data, **query):
        return self.client.post("/api/photos", content=data, params=query)

    def game(self):
        return self.client.get("/api/game").json()

    def sheets(self):
        return self.game()["sheets"]

    @contextmanager
    def frozen(self):
        process = psutil.Process(self.process.pid)
        process.suspend()
        try:
            yield
        finally:
            process.resume()

    @contextmanager
    def full_disk(self):
        """No file of the server's can be written to. Linux only."""
        process = psutil.Process(self.process.pid)
        before = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (0, before[1]))
        try:
            yield
        finally:
            process.rlimit(psutil.RLIMIT_FSIZE, before)
