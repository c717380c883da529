"""The Airflow plugin. Every Airflow process imports this, so the app is built on its first request."""

from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from airflow.sdk import conf
from airflow.sdk.plugins_manager import AirflowPlugin

if TYPE_CHECKING:
    from fastapi import FastAPI

_HOME = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/") + "/logospot"
# Filled, so that it shows on each of the navigation's backgrounds.
_ENVELOPE = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="#fff" stroke="#3d5a80" '
    'stroke-width="1.8"><rect x="1" y="3.5" width="22" height="17" rx="3"/><path d="m1 7 11 7 11-7"/></svg>'
)


@cache
def pages() -> "FastAPI":
    from logospot_ops.web.app import create_app
    from logospot_ops.web.host import airflow_visitor, has_run, is_paused, last_run, shown_mailroom

    return create_app(airflow_visitor, shown_mailroom, last_run, has_run, is_paused)


class LazyApp:
    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        await pages()(scope, receive, send)


class AddSlash:
    """Without its slash, our address would get Airflow's own "not found" page."""

    def __init__(self, app: Any) -> None:
        self.app = app

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "http" and scope["path"] in (_HOME, "/logospot"):
            from starlette.responses import RedirectResponse

            await RedirectResponse(f"{_HOME}/")(scope, receive, send)
        else:
            await self.app(scope, receive, send)


class LogospotPlugin(AirflowPlugin):
    name = "logospot"
    fastapi_apps = [{"name": "Mailroom", "app": LazyApp(), "url_prefix": "/logospot"}]  # noqa: RUF012
    fastapi_root_middlewares = [{"name": "Mailroom without a slash", "middleware": AddSlash}]  # noqa: RUF012
    external_views = [  # noqa: RUF012
        {
            "name": "Mailroom",
            "destination": "nav",
            "nav_top_level": True,
            "url_route": "mailroom",
            "href": f"{_HOME}/",
            "icon": f"data:image/svg+xml,{quote(_ENVELOPE)}",
        },
        {
            "name": "Mail",
            "destination": "dag_run",
            "url_route": "mail",
            "href": f"{_HOME}/documents?dag={{DAG_ID}}&run={{RUN_ID}}",
        },
    ]
