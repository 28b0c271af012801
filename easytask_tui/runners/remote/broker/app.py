"""Celery, set up for one of the brokers."""

import socket
import ssl
from typing import Any

from celery import Celery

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


def celery_for(broker: Broker) -> Celery:
    url = ";".join(f"{broker.kind}://{broker.login}{address}{broker.path}" for address in broker.addresses)
    options, tls = _for_rabbitmq(broker) if broker.kind == "amqp" else _for_redis(broker)
    app = Celery("easytask", broker=url, set_as_current=False)
    app.conf.update(
        # Unlike `broker`, these override a CELERY_BROKER_URL that is meant for another program.
        broker_read_url=url,
        broker_write_url=url,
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
