"""Other plugins block the network only while a test runs. Our calls run between tests too, so they ask."""

import ipaddress
import re

import pytest

# What pytest-recording's --allow-private-ips lets through.
_PRIVATE_HOSTS = r"localhost$|::1$|(10\.\d+|127\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+$"


def blocked_by(config: pytest.Config, host: str) -> str | None:
    """The option of pytest-recording or pytest-socket that blocks this host, if one does."""
    option = config.getoption
    if option("--block-network", False):
        allowed = [pattern for pattern in (option("--allowed-hosts", None) or "").split(",") if pattern]
        allowed += [_PRIVATE_HOSTS] if option("--allow-private-ips", False) else []
        if not any(re.match(pattern, host) for pattern in allowed):
            return "--block-network"
    if option("--force-enable-socket", False):
        return None
    if listed := option("--allow-hosts", None):
        return None if any(_covers(each.strip(), host) for each in listed.split(",")) else "--allow-hosts"
    return "--disable-socket" if option("--disable-socket", False) else None


def _covers(entry: str, host: str) -> bool:
    """An entry is a name, an address or a network. No name is looked up."""
    entry, host = ("127.0.0.1" if each == "localhost" else each for each in (entry.lower(), host))
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        return entry == host
