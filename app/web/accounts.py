"""Whether the far end of a loopback connection belongs to this account. Only Linux can tell."""

import os
import socket
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from typing import NamedTuple

End = tuple[str, int]

# From linux/netlink.h, sock_diag.h and inet_diag.h.
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _REQUEST, _ANY, _LISTENING = 4, 20, 1, 2**32 - 1, 10
_HEADER = struct.Struct("=IHHII")
_ANSWER = struct.Struct("=xB62xII")


class _Socket(NamedTuple):
    state: int
    uid: int
    inode: int


_Lookup = Callable[[End, End], Iterator[_Socket]]


def can_tell_accounts() -> bool:
    return _working_lookup() is not None


def is_own_account(client: End, server: End) -> bool:
    """Ask for each request: once a connection ends, another account may take its port."""
    lookup = _working_lookup()
    return lookup is not None and _is_own(lookup, client, server)


def _is_own(lookup: _Lookup, client: End, server: End) -> bool:
    with suppress(OSError, ValueError):
        # A socket that its program has closed has no inode, and may be listed as root's.
        return any(
            found.inode and found.state != _LISTENING and found.uid == os.geteuid()
            for found in lookup(client, server)
        )
    return False


@cache
def _working_lookup() -> _Lookup | None:
    """Try them on a connection of our own, since a kernel or a sandbox may lack either."""
    with suppress(OSError):
        if sys.platform == "linux" and not _strangers_share_our_id():
            with (
                socket.create_server(("127.0.0.1", 0)) as listener,
                socket.create_connection(listener.getsockname()) as probe,
            ):
                ends = probe.getsockname(), probe.getpeername()
                return next((way for way in (ask_kernel, read_tables) if _is_own(way, *ends)), None)
    return None


def _strangers_share_our_id() -> bool:
    """Inside a user namespace, all the accounts outside it are shown under one id."""
    with suppress(FileNotFoundError):
        if int(Path("/proc/sys/kernel/overflowuid").read_text()) == os.geteuid():
            return Path("/proc/self/uid_map").read_text().split() != ["0", "0", str(_ANY)]
    return False


def ask_kernel(client: End, server: End) -> Iterator[_Socket]:
    source, target = ip_address(client[0]), ip_address(server[0])
    family = socket.AF_INET if source.version == 4 else socket.AF_INET6
    query = struct.pack("=BBxxI", family, socket.IPPROTO_TCP, _ANY)
    query += struct.pack("!HH16s16s", client[1], server[1], source.packed, target.packed)
    query += struct.pack("=III", 0, _ANY, _ANY)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        header = _HEADER.pack(_HEADER.size + len(query), _SOCK_DIAG_BY_FAMILY, _REQUEST, 0, 0)
        kernel.send(header + query)
        answer = kernel.recv(8192, socket.MSG_DONTWAIT)
    if _HEADER.unpack_from(answer)[1] == _SOCK_DIAG_BY_FAMILY:
        yield _Socket(*_ANSWER.unpack_from(answer, _HEADER.size))


def read_tables(client: End, server: End) -> Iterator[_Socket]:
    """Hundreds of times slower, as the kernel goes through all its connections to write them."""
    wanted = [(ip_address(host), port) for host, port in (client, server)]
    for table in ("tcp", "tcp6"):
        for line in Path("/proc/net", table).read_text().splitlines()[1:]:
            _, source, target, state, _, _, _, uid, _, inode, *_ = line.split()
            if [_table_end(source), _table_end(target)] == wanted:
                yield _Socket(int(state, 16), int(uid), int(inode))


def _table_end(text: str) -> tuple[IPv4Address | IPv6Address, int]:
    host, _, port = text.partition(":")
    words = [int(host[start : start + 8], 16) for start in range(0, len(host), 8)]
    address = ip_address(struct.pack(f"={len(words)}I", *words))
    return getattr(address, "ipv4_mapped", None) or address, int(port, 16)
