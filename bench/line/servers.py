"""PostgreSQL, RabbitMQ and Redis servers of a benchmark's own, on free loopback ports, to stop and start at will."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg

from tests.line.daemons import free_port
from tests.support import eventually

INITDB = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)


class Server:
    url: str
    user = None
    stop_signal = signal.SIGKILL

    def __init__(self):
        self.folder, self.port, self.process = Path(tempfile.mkdtemp(prefix="folioline-")), free_port(), None
        self.environment = dict(os.environ)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def _launch(self, command):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(
            command, cwd=self.folder, user=self.user, env=self.environment, start_new_session=True, **quiet
        )

    def start(self):
        self.process = self._launch(self.command())
        eventually(self.answers)

    def answers(self):
        assert self.process.poll() is None, f"{self.command()[0]} did not start"
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 1):
            return True
        return False

    def stop(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, self.stop_signal)
        self.process.wait()


class Postgres(Server):
    stop_signal = signal.SIGQUIT  # an immediate shutdown, after which it recovers as from a crash

    def __init__(self):
        super().__init__()
        self.bin = Path(INITDB).parent
        if os.geteuid() == 0:  # it refuses to run as root
            self.user = "postgres"
            shutil.chown(self.folder, self.user)
        self._launch([self.bin / "initdb", "-D", "data", "-U", "bench", "-A", "trust", "-E", "UTF8", "-N"]).wait()
        self.url = f"postgresql://bench@127.0.0.1:{self.port}/postgres"

    def command(self):
        return [self.bin / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def answers(self):
        with suppress(psycopg.OperationalError):
            return super().answers() and psycopg.connect(self.url).close() is None
        return False


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class RabbitMQ(Server):
    def __init__(self):
        super().__init__()
        (self.folder / "plugins").write_text("[].")
        self.url = f"amqp://guest:guest@127.0.0.1:{self.port}//"
        self.mapper_port = free_port()
        self.environment |= {
            "HOME": str(self.folder),
            "ERL_EPMD_PORT": str(self.mapper_port),
            "RABBITMQ_NODENAME": f"bench{self.port}@localhost",
            "RABBITMQ_NODE_IP_ADDRESS": "127.0.0.1",
            "RABBITMQ_NODE_PORT": str(self.port),
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_CONF_ENV_FILE": str(self.folder / "none"),
            "RABBITMQ_CONFIG_FILE": str(self.folder / "rabbitmq"),
            "RABBITMQ_MNESIA_BASE": str(self.folder / "data"),
            "RABBITMQ_LOG_BASE": str(self.folder / "log"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(self.folder / "plugins"),
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "-kernel inet_dist_use_interface {127,0,0,1}",
        }

    def __enter__(self):
        self.mapper = self._launch(["epmd", "-address", "127.0.0.1", "-port", str(self.mapper_port)])
        return super().__enter__()

    def __exit__(self, *_):
        super().__exit__()
        self.mapper.kill()
        self.mapper.wait()

    def command(self):
        # Debian's command on the PATH is a wrapper that switches to the system's own user and folders.
        own = Path("/usr/lib/rabbitmq/bin/rabbitmq-server")
        return [own if own.exists() else "rabbitmq-server"]
