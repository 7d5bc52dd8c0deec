"""The `amlcourse` command, printing what the server does with its sockets."""

import socket
import sys

from jupyter_server.services.kernels.websocket import KernelWebsocketHandler

from amlcourse.cli import app

on_message = KernelWebsocketHandler.on_message


def report_delay(handler, message):
    connection = handler.ws_connection.stream.socket
    no_delay = bool(connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))
    print(f"WATCH no delay: {no_delay}", flush=True)
    return on_message(handler, message)


def refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.bind", "socket.connect") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost"):
        print(f"WATCH other host: {event} {host}", flush=True)
        raise PermissionError(host)


if __name__ == "__main__":
    KernelWebsocketHandler.on_message = report_delay
    sys.addaudithook(refuse_other_hosts)
    app()
