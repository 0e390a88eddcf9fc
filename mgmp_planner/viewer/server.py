"""A viser server that answers its own page alone, and never opens a tunnel."""

import errno
import socket
from contextlib import redirect_stdout, suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import viser
from viser.infra import WebsockClientConnection
from websockets.exceptions import ConnectionClosed

from ..errors import InputError


def _is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ip_address(host or "").is_loopback
    return False


def _free_port(host: str, port: int) -> int:
    """This one, or 0 for any. Viser would wait for ever on an address that it cannot bind."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            return 0
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from error
    return port


class PrivateServer(viser.ViserServer):
    def __init__(self, host: str, port: int, label: str) -> None:
        with redirect_stdout(None):  # its banner
            super().__init__(host, _free_port(host, port), label, verbose=False)
        self._websock_server.on_client_connect(self._refuse_other_sites)
        self.gui.configure_theme(control_width="large", show_logo=False, show_share_button=False)
        self.gui.main_panel.dock_right()

    @property
    def on_loopback(self) -> bool:
        return _is_loopback(self.get_host())

    @property
    def url(self) -> str:
        host = self.get_host()
        return f"http://{f'[{host}]' if ':' in host else host}:{self.get_port()}"

    def request_share_url(self, verbose: bool = True) -> None:
        """Viser lets any client publish the page through a public relay."""

    async def _refuse_other_sites(self, client: WebsockClientConnection) -> None:
        """A browser lets every site that it shows open a websocket to this machine, or point a name at it."""
        connection = self._websock_server._live_connections[client.client_id]
        assert connection.request is not None
        host, origin = (connection.request.headers.get(name, "") for name in ("Host", "Origin"))
        renamed = self.on_loopback and not _is_loopback(urlsplit(f"//{host}").hostname)
        if renamed or (origin and urlsplit(origin).netloc != host):
            await connection.close(1008, "only the viewer's own page may connect")
            with suppress(ConnectionClosed):
                async for _ in connection:  # or viser would act on what has already arrived
                    pass
