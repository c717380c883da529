"""What Airflow reads to list Logospot as a provider and to learn its configuration section."""

from typing import Any


def provider_info() -> dict[str, Any]:
    def option(description: str, default: str, example: str) -> dict[str, str]:
        return {
            "description": description,
            "default": default,
            "example": example,
            "type": "string",
            "version_added": "0.1.0",
        }

    return {
        "package-name": "logospot-ops",
        "name": "Logospot",
        "description": "Route incoming business mail by the sender's logo.",
        "config": {
            "logospot": {
                "description": "The mailroom that the Airflow UI shows.",
                "options": {
                    "mailroom": option("The folder or S3 URL that holds mailroom.toml.", "", "/srv/mailroom"),
                    "dag_id": option("The DAG whose permissions guard the pages.", "route_mail", "post_room"),
                },
            }
        },
    }
