"""Starts the calculator on loopback."""

import asyncio
import errno
import socket
import threading
import webbrowser
from importlib import import_module

import uvicorn

from accord.data.errors import AccordError
from accord.web.app import create_app


def serve(port: int, browser: bool) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        # Not os.strerror, which knows no Winsock code.
        system_reason = str(error.strerror).partition(" (while")[0]
        reason = "another program is using it" if error.errno == errno.EADDRINUSE else system_reason
        raise AccordError(
            f"Cannot listen on port {port}: {reason}.", "choose another with --port."
        ) from None
    port = listener.getsockname()[1]
    address = f"http://127.0.0.1:{port}/"
    print(f"accord is at {address} (Ctrl-C stops it). Ratings stay on this machine.", flush=True)
    threading.Thread(target=import_module, args=["accord.documents.plots"], daemon=True).start()
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    # Nothing is logged: even an error's text could quote a rating.
    config = uvicorn.Config(
        create_app(port), log_level="critical", access_log=False, server_header=False
    )
    # Windows' default loop stops listening for good if a browser drops a connection too early.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(_Server(config).serve([listener]))


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Stop the jobs first, so that Ctrl-C does not wait for a long analysis to end."""
        self.config.app.state.jobs.stop_all()  # type: ignore[union-attr]
        await super().shutdown(sockets)
