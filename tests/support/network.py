"""A network namespace at the end of a cable that can be pulled. The cable leads nowhere else."""

import secrets
import subprocess
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from tests.support.machine import cannot_run, need_root, program


def _ip(*arguments):
    done = subprocess.run([program("ip"), *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        cannot_run(f"cannot make a network namespace: {done.stderr}")


class Cable(NamedTuple):
    name: str  # of the namespace, and of this end
    near_address: str

    @property
    def inside(self):
        """What to put before a command."""
        return [program("ip"), "netns", "exec", self.name]

    def pull(self):
        """At the far end, so that the near address stays, and nothing for it takes another route."""
        _ip("-n", self.name, "link", "set", "far", "down")

    def plug_in(self):
        _ip("-n", self.name, "link", "set", "far", "up")


@contextmanager
def cable_to_a_namespace():
    need_root("a network namespace")
    name = f"et{secrets.token_hex(4)}"
    network = f"198.18.{secrets.randbelow(256)}"  # set aside for tests by RFC 2544
    with ExitStack() as undo:
        _ip("netns", "add", name)
        undo.callback(_ip, "netns", "delete", name)
        _ip("link", "add", name, "type", "veth", "peer", "name", "far", "netns", name)
        undo.callback(_ip, "link", "delete", name)
        _ip("address", "add", f"{network}.1/30", "dev", name)
        _ip("-n", name, "address", "add", f"{network}.2/30", "dev", "far")
        _ip("link", "set", name, "up")
        cable = Cable(name, f"{network}.1")
        cable.plug_in()
        yield cable
