"""Turn a location in the settings into a path. Secrets come from connections, never from the settings."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from upath import UPath

from logospot_ops.errors import SetupError

Place = Path | UPath


class Connection(Protocol):
    """What we read of an Airflow connection."""

    host: str | None
    port: int | None
    schema: str | None
    login: str | None
    password: str | None

    @property
    def extra_dejson(self) -> dict[str, Any]: ...


Connections = Callable[[str], Connection]


def no_connections(conn_id: str) -> Connection:
    raise SetupError(
        f"The connection {conn_id!r} is needed, but the mailroom was opened without connections."
    )


def locate(location: str, connections: Connections, base: Place | None = None) -> Place:
    """`s3://CONN_ID@bucket/prefix`, `file://CONN_ID@/folder`, or a path, which may be relative to `base`."""
    if "://" not in location:
        path = Path(location).expanduser()
        return path.absolute() if base is None or path.is_absolute() else base / location
    url = re.fullmatch(r"(s3|file)://([\w.-]+)@(.*)", location)
    if not url:
        # The location is not quoted, since it may hold a password.
        raise SetupError("A storage URL must read s3://CONN_ID@bucket/prefix or file://CONN_ID@/folder.")
    scheme, conn_id, rest = url.groups()
    connection = connections(conn_id)
    extra = connection.extra_dejson
    if scheme == "file":
        if not extra.get("path"):
            raise SetupError(f"The connection {conn_id!r} needs the folder's `path` among its extras.")
        return Path(extra["path"], rest.lstrip("/"))
    try:
        import s3fs  # noqa: F401
    except ImportError:
        raise SetupError("S3 storage needs the s3 extra: install logospot-ops[s3].") from None
    return UPath(
        f"s3://{rest}",
        key=connection.login or extra.get("aws_access_key_id"),
        secret=connection.password or extra.get("aws_secret_access_key"),
        token=extra.get("aws_session_token"),
        endpoint_url=extra.get("endpoint_url"),
        client_kwargs={"region_name": extra.get("region_name")},
        use_listings_cache=False,
    )
