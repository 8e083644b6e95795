"""The Celery app's settings, and a queue for each step. A message only says "there is work"."""

from urllib.parse import urlsplit

from celery import Celery
from kombu import Exchange, Queue

from ..core.errors import BadSettings
from ..core.steps import STEPS
from ..store.counters import installation
from ..store.lines import SHELF_WORKER
from ..store.store import Store

TASK = "folioline.drain"
NAME_VARIABLE = "FOLIOLINE_WORKER_NAME"  # set by the supervisor
STEPS_VARIABLE = "FOLIOLINE_WORKER_STEPS"  # set by the supervisor
SCHEMES = ("amqp", "amqps", "pyamqp", "redis", "rediss", "redis+socket")


def queues(store: Store) -> dict[str, Queue]:
    """The shelf worker has a queue to itself, or idle workers would take the messages that are to wake it."""
    with store.write() as session:
        prefix = f"folioline.{installation(session)}"
    return {name: Queue(f"{prefix}.{name}", Exchange(""), f"{prefix}.{name}") for name in (*STEPS, SHELF_WORKER)}


def celery_app(store: Store) -> Celery:
    settings = store.settings
    app = Celery("folioline", fixups=[])
    app.conf.update(
        task_queues=list(queues(store).values()),
        task_ignore_result=True,
        task_acks_late=True,
        task_reject_on_worker_lost=False,  # the ledger counts attempts; the broker would retry for ever
        task_time_limit=settings.workers.time_limit_seconds,
        worker_prefetch_multiplier=1,
        worker_pool_start_method="spawn",  # OpenVINO's threads and CUDA do not survive a fork
        worker_proc_alive_timeout=120,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    url = settings.broker_url
    if not url:
        app.conf.broker_url = f"sqlite:///{settings.home / 'queue.db'}"  # with sqla+, kombu would use its own class
        app.conf.broker_transport = f"{__package__}.embedded:Transport"
    elif url.partition(":")[0] in SCHEMES:
        if "@" in "".join(urlsplit(url)[2:]):  # kombu's own error would print part of the password
            raise BadSettings("broker_url has a /, ? or # in its password. Write them as %2F, %3F and %23.")
        app.conf.broker_url = url
        if url.startswith("redis"):
            app.conf.broker_transport_options = {"visibility_timeout": 2 * settings.workers.time_limit_seconds}
    else:
        raise BadSettings("broker_url is neither RabbitMQ's (amqp://…) nor Redis's (redis://…).")
    return app
