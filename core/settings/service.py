"""Settings of the running daemon."""

from pydantic import Field

from ..cores import usable_cores
from .section import Section


class WatchSettings(Section):
    settle_seconds: float = Field(1.0, ge=0, description="How long a file must stay unchanged to count as whole.")
    quiet_seconds: float = Field(15.0, ge=0, description="How long a batch must stay unchanged to be analysed.")
    sweep_seconds: float = Field(5.0, gt=0, description="How often inboxes and open batches are listed.")
    closed_sweep_seconds: float = Field(600.0, gt=0, description="How often finished batches are listed.")


class WorkerSettings(Section):
    processes: int = Field(
        default_factory=lambda: min(8, usable_cores()),
        ge=0,
        description="Worker processes on this host. The default is one per core, up to 8.",
    )
    lease_seconds: float = Field(20.0, ge=1, description="How long after a worker's death its job is taken over.")
    time_limit_seconds: int = Field(
        1500, ge=5, description="When a job counts as hung. Keep it under RabbitMQ's `consumer_timeout` (1,800)."
    )


class MetricsSettings(Section):
    host: str = Field("127.0.0.1", description="The address that serves /metrics.")
    port: int = Field(9464, ge=0, le=65535, description="Its port. 0 switches metrics off.")
