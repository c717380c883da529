"""`logospot status`"""

from dataclasses import asdict
from typing import TYPE_CHECKING

from logospot_ops.cli.common import JsonOption, MailroomArgument, open_mailroom, out, print_json, print_table
from logospot_ops.errors import LogospotError

if TYPE_CHECKING:
    from logospot_ops.mailroom.mailroom import Mailroom


def status(mailroom: MailroomArgument, as_json: JsonOption = False) -> None:
    """Show the reconciled counts."""
    print_status(open_mailroom(mailroom), as_json)


def print_status(mailroom: "Mailroom", as_json: bool = False) -> None:
    from logospot_ops.mailroom.delivery.folders import lost_folders
    from logospot_ops.mailroom.intake.opening import open_inbox
    from logospot_ops.mailroom.journal import ledger_is_behind
    from logospot_ops.mailroom.ledger.counts import count_documents, oldest_in_review
    from logospot_ops.mailroom.ledger.tables import now

    inbox = open_inbox(mailroom)
    counts, waiting = count_documents(mailroom.ledger), inbox.count()
    if as_json:
        oldest = oldest_in_review(mailroom.ledger)
        age = oldest and int((now() - oldest).total_seconds())
        print_json(
            asdict(counts) | {"reconciled": counts.reconciled, "inbox": waiting, "oldest_review_seconds": age}
        )
    else:
        routes = dict.fromkeys(mailroom.settings.departments, 0) | counts.departments
        by_hand = [("taken from review by hand", counts.handled_by_hand)] if counts.handled_by_hand else []
        print_table(["Routed to", "Documents"], [*routes.items(), *by_hand])
        out.print(f"\n{counts}", soft_wrap=True)
        if waiting:
            settle = mailroom.settings.settle_seconds
            out.print(
                f"{waiting} still in the inbox. A run takes a file once it is whole and has not changed "
                f"for {settle:g} seconds (settle_seconds).",
                soft_wrap=True,
            )
        for path, why in inbox.blocked().items():
            out.print(f"Cannot take {path!r}: {why}.", soft_wrap=True)
    if ledger_is_behind(mailroom):
        raise LogospotError("The ledger is older than the archive, and lacks mail. The next run catches up.")
    for location in lost_folders(mailroom):
        raise LogospotError(f"The folder {location} is missing. Mount it, or run `logospot repair`.")
    if not counts.reconciled:
        raise LogospotError("The counts do not add up: the ledger is damaged. Restore it from a backup.")
