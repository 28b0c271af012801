"""Celery, set up for one of the brokers."""

from __future__ import annotations

import socket
import ssl
from typing import Any

from celery import Celery
from celery.loaders.app import AppLoader

from easytask_tui.config.broker import Broker

OFFER = "easytask.offer"  # the Celery task
BROKER_TIMEOUT = 5.0
# A consumer sends nothing while it waits. By default, the kernel would take two hours to notice a dead connection.
_KEEPALIVE = {
    socket.TCP_KEEPIDLE: 2,
    socket.TCP_KEEPINTVL: 1,
    socket.TCP_USER_TIMEOUT: int(BROKER_TIMEOUT * 1000),
}
_REDIS_SOCKETS = {
    "socket_timeout": BROKER_TIMEOUT,
    "socket_connect_timeout": BROKER_TIMEOUT,
    "socket_keepalive": True,
    "socket_keepalive_options": _KEEPALIVE,
}


def offers_queue(host: str) -> str:
    return f"easytask.host.{host}"


class _Loader(AppLoader):  # type: ignore[misc]
    def read_configuration(self, env: str = "") -> None:
        """Not the module that CELERY_CONFIG_MODULE names."""


class _Celery(Celery):  # type: ignore[misc]
    """Celery prefers its variables to its settings. Those are another program's, and jobs may need them."""

    backend_cls = "disabled"

    def __init__(self, url: str) -> None:
        self._url = url
        # With no fixups, it does not load Django for a DJANGO_SETTINGS_MODULE.
        super().__init__("easytask", broker=url, loader=_Loader, fixups=[], set_as_current=False)

    def connection_for_read(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_read(self._url, **options)

    def connection_for_write(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_write(self._url, **options)


def celery_for(broker: Broker) -> Celery:
    url = ";".join(f"{broker.kind}://{broker.login}{address}{broker.path}" for address in broker.addresses)
    options, tls = _for_rabbitmq(broker) if broker.kind == "amqp" else _for_redis(broker)
    app = _Celery(url)
    app.conf.update(
        broker_use_ssl=broker.has_tls and tls,
        broker_transport_options={**options, "max_retries": 0},
        broker_connection_timeout=BROKER_TIMEOUT,
        broker_connection_retry_on_startup=True,
        broker_heartbeat=20,
        task_default_queue="easytask.default",
        task_serializer="json",
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
    )
    return app


def _for_redis(broker: Broker) -> tuple[dict[str, Any], dict[str, Any]]:
    tls: dict[str, Any] = {name: value for name, value in broker.options.items() if name.startswith("ssl_")}
    tls["ssl_cert_reqs"] = ssl.CERT_REQUIRED if broker.checks_certificate else ssl.CERT_NONE
    tls["ssl_check_hostname"] = broker.checks_hostname
    options: dict[str, Any] = {
        **_REDIS_SOCKETS,
        "global_keyprefix": "easytask:",
        "health_check_interval": BROKER_TIMEOUT,
        "ack_emulation": False,  # an offer that is lost is made again
    }
    if broker.kind == "sentinel":
        options["master_name"] = broker.options["master_name"]
        options["sentinel_kwargs"] = {
            **_REDIS_SOCKETS,
            **({"ssl": True, **tls} if broker.has_tls else {}),
            "username": broker.options.get("sentinel_username"),
            "password": broker.options.get("sentinel_password"),
        }
    return options, tls


def _for_rabbitmq(broker: Broker) -> tuple[dict[str, Any], dict[str, Any]]:
    tls: dict[str, Any] = {
        name: broker.options.get(f"ssl_{name}") for name in ("ca_certs", "certfile", "keyfile")
    }
    tls["cert_reqs"] = ssl.CERT_REQUIRED if broker.checks_certificate else ssl.CERT_NONE
    if broker.checks_hostname:
        tls["server_hostname"] = broker.addresses[0].rpartition(":")[0].strip("[]")
    return {"socket_settings": _KEEPALIVE}, tls
