"""The Airflow plugin. Every Airflow process imports this, so the app is built on its first request."""

from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from airflow.sdk import conf
from airflow.sdk.plugins_manager import AirflowPlugin

if TYPE_CHECKING:
    from fastapi import FastAPI

_HOME = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/") + "/logospot"


@cache
def pages() -> "FastAPI":
    from logospot_ops.web.app import create_app
    from logospot_ops.web.host import airflow_visitor, shown_mailroom

    return create_app(airflow_visitor, shown_mailroom)


class LazyApp:
    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        await pages()(scope, receive, send)


def _envelope(colour: str) -> str:
    return "data:image/svg+xml," + quote(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="{colour}" '
        'stroke-width="2" stroke-linejoin="round"><rect x="2" y="4" width="20" height="16" rx="2"/>'
        '<path d="m2 7 10 6.5L22 7"/></svg>'
    )


class LogospotPlugin(AirflowPlugin):
    name = "logospot"
    fastapi_apps = [{"name": "Mailroom", "app": LazyApp(), "url_prefix": "/logospot"}]  # noqa: RUF012
    external_views = [  # noqa: RUF012
        {
            "name": "Mailroom",
            "destination": "nav",
            "nav_top_level": True,
            "url_route": "mailroom",
            "href": f"{_HOME}/",
            "icon": _envelope("#3d5a80"),
            "icon_dark_mode": _envelope("#c5d4e8"),
        },
        {
            "name": "Mail",
            "destination": "dag_run",
            "url_route": "mail",
            "href": f"{_HOME}/documents?dag={{DAG_ID}}&run={{RUN_ID}}",
        },
    ]
