"""Other plugins block the network only while a test runs. Our calls run between tests too, so they ask."""

import ipaddress
import re
from collections.abc import Iterable

import pytest

# What pytest-recording's --allow-private-ips lets through.
_PRIVATE_HOSTS = r"localhost$|::1$|(10\.\d+|127\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+$"
# For each mark on our cases that blocks the network: its name, and the hosts that it allows.
Marks = list[tuple[str, str]]
MARKS = pytest.StashKey[Marks]()


def blocking_marks(items: Iterable[pytest.Item]) -> Marks:
    """Cases share their calls, so the mark of one holds for all."""
    found: dict[tuple[str, str], None] = {}
    for item in items:
        marks = {mark.name: mark for mark in reversed(list(item.iter_markers()))}
        fixtures = getattr(item, "fixturenames", ())
        if "block_network" in marks:
            allowed = marks["block_network"].kwargs.get("allowed_hosts") or ()
            found["the mark block_network", ",".join(allowed)] = None
        if "enable_socket" in marks or "socket_enabled" in fixtures:
            continue
        if "disable_socket" in marks:
            found["the mark disable_socket", ""] = None
        elif "socket_disabled" in fixtures:
            found["the fixture socket_disabled", ""] = None
        elif "allow_hosts" in marks and (hosts := next(iter(marks["allow_hosts"].args), None)) is not None:
            found["the mark allow_hosts", hosts if isinstance(hosts, str) else ",".join(hosts)] = None
    return list(found)


def blocked_by(config: pytest.Config, host: str) -> str | None:
    """The option or mark of pytest-recording or pytest-socket that blocks this host, if one does."""
    option = config.getoption
    if option("--block-network", False):
        allowed = [pattern for pattern in (option("--allowed-hosts", None) or "").split(",") if pattern]
        allowed += [_PRIVATE_HOSTS] if option("--allow-private-ips", False) else []
        if not any(re.match(pattern, host) for pattern in allowed):
            return "--block-network"
    if option("--force-enable-socket", False):
        return None
    limits = list(config.stash.get(MARKS, []))
    if listed := option("--allow-hosts", None):
        limits.append(("--allow-hosts", listed))
    elif option("--disable-socket", False):
        limits.append(("--disable-socket", ""))
    for name, hosts in limits:
        if not any(_covers(each.strip(), host) for each in hosts.split(",") if each):
            return name
    return None


def _covers(entry: str, host: str) -> bool:
    """An entry is a name, an address or a network. No name is looked up."""
    entry, host = ("127.0.0.1" if each == "localhost" else each for each in (entry.lower(), host))
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        return entry == host
