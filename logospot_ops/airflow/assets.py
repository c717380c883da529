"""Each department is an Airflow Asset."""

from airflow.sdk import Asset

from logospot_ops.destinations import slug


def department_asset(department: str, dag_id: str = "route_mail") -> Asset:
    """Updated once in each run of the routing DAG `dag_id` that delivers mail to the department."""
    ascii_name = slug(department).encode("ascii", "backslashreplace").decode().replace("\\", "_")
    return Asset(name=f"{dag_id}.{ascii_name}", group="mail")
