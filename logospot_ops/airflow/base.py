"""What all of Logospot's operators share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseOperator, Context, conf

from logospot_ops.airflow.connections import open_mailroom
from logospot_ops.errors import SetupError

if TYPE_CHECKING:
    from logospot_ops.mailroom.ledger.changes import Actor
    from logospot_ops.mailroom.mailroom import Mailroom


def configured_mailroom() -> str:
    return conf.get("logospot", "mailroom", fallback="") or ""


class MailroomOperator(BaseOperator):
    """Works in one mailroom. Subclasses import their step when they run, to keep parsing quick.

    :param mailroom: The folder or URL that holds mailroom.toml. By default, ``[logospot] mailroom``.
    """

    template_fields: Sequence[str] = ("mailroom",)
    ui_color = "#d9ecf5"

    def __init__(self, *, mailroom: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.mailroom = mailroom

    def execute(self, context: Context) -> Any:
        from logospot_ops.mailroom.ledger.changes import Actor

        location = self.mailroom or configured_mailroom()
        if not location:
            raise SetupError("Pass mailroom=, or set AIRFLOW__LOGOSPOT__MAILROOM.")
        try:
            return self.work(open_mailroom(str(location)), Actor(self.dag_id, context["run_id"]), context)
        except OSError as error:
            raise self.explained(error) from error

    def work(self, mailroom: "Mailroom", actor: "Actor", context: Context) -> Any:
        raise NotImplementedError

    def explained(self, error: OSError) -> Exception:
        return SetupError(
            f"{error}. Check that the mailroom's storage is mounted, writable and not full; "
            "the next run goes on from here."
        )
