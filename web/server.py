"""Serves the desk until SIGTERM or Ctrl-C."""

import gc
import logging
import signal
import socket
import sys

import uvicorn
from threadpoolctl import threadpool_limits

from ..core.errors import BadSettings
from ..core.settings.web import WebSettings
from ..models.runtime import use_threads
from ..store.store import Store
from .address import check_address, is_loopback
from .app import create_app

log = logging.getLogger(__name__)

GRACE_SECONDS = 3  # for requests in hand, at a stop


def keep_to_one_thread() -> None:
    """For each request's sums. The workers fill the cores, and threads that wait for each other there take longer."""
    threadpool_limits(1)
    use_threads(1)


def serve(store: Store, web: WebSettings) -> None:
    check_address(store, web)
    keep_to_one_thread()
    config = uvicorn.Config(
        create_app(store, web),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        forwarded_allow_ips=list(web.proxies),
        ssl_certfile=web.certificate and store.settings.path(web.certificate),
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    try:
        config.load()
    except OSError as error:
        raise BadSettings(f"{web.certificate} is not a PEM file with a certificate and its key: {error}") from error
    with _listen(web) as listener:
        log.info("The review desk is at %s", web.model_copy(update={"port": listener.getsockname()[1]}).url)
        if not (is_loopback(web.host) or web.certificate or web.proxies):
            log.warning("Passwords will cross the network unencrypted. Set web.certificate, or use an HTTPS proxy.")
        gc.freeze()  # or every large page would pay for a collection that walks all that has been imported
        for stop in (signal.SIGTERM, signal.SIGINT):  # uvicorn raises it again once it has stopped cleanly
            signal.signal(stop, lambda *_: sys.exit(0))
        uvicorn.Server(config).run([listener])


def _listen(web: WebSettings) -> socket.socket:
    try:
        listener = socket.create_server(
            (web.host, web.port), family=socket.AF_INET6 if ":" in web.host else socket.AF_INET
        )
    except OSError as error:
        raise BadSettings(f"The desk cannot listen: {error.strerror}. Choose another web.host or web.port.") from error
    # asyncio leaves Nagle's algorithm on for a socket made this way, which delays small answers by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
