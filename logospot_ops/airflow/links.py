"""From a task in Airflow's grid to its mail in the mailroom pages."""

from urllib.parse import urlencode, urlsplit

from airflow.sdk import BaseOperator, BaseOperatorLink, conf
from airflow.sdk.types import TaskInstanceKey


class DocumentsLink(BaseOperatorLink):
    name = "Documents"

    def get_link(self, operator: BaseOperator, *, ti_key: TaskInstanceKey) -> str:
        filters = {"run": ti_key.run_id}
        if department := getattr(operator, "department", None):
            filters["department"] = department
        prefix = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/")
        return f"{prefix}/logospot/documents?{urlencode(filters)}"
