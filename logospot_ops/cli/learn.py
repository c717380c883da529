"""`logospot learn`: learn senders and their departments from old, sorted mail."""

import getpass
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from logospot_ops.cli.common import (
    CORES,
    JobsOption,
    JsonOption,
    MailroomArgument,
    err,
    open_mailroom,
    out,
    print_json,
    print_table,
    with_progress,
)

if TYPE_CHECKING:
    from logospot_ops.mailroom.learning.folders import Account
    from logospot_ops.senders.learned import LearnedSender
    from logospot_ops.senders.registry import Registry

T = TypeVar("T")

LOG_SECONDS = 10
MOST_PROBLEMS = 10


def learn(
    mailroom: MailroomArgument,
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Old mail, in a folder for each department.")
    ],
    jobs: JobsOption = CORES,
    json: JsonOption = False,
) -> None:
    """Learn senders and their departments from sorted mail, without moving anything."""
    from logospot_ops.mailroom.learning.folders import filed_in, learn_from_files
    from logospot_ops.mailroom.ledger.changes import Actor

    room = open_mailroom(mailroom)
    files, others = filed_in(room, folder)
    if others:
        err.print(
            f"Left out, as mailroom.toml lists no such department: {', '.join(others)}.", soft_wrap=True
        )
    try:
        account = learn_from_files(
            room, files, Actor(person=getpass.getuser()), jobs, lambda items: _progress(items, len(files))
        )
    except KeyboardInterrupt:
        err.print("Interrupted. Run the same command again, and it goes on from here.", soft_wrap=True)
        raise typer.Exit(130) from None
    registry = open_mailroom(mailroom).registry
    senders, kinds = _senders(registry), registry.learned.habits.kinds
    if json:
        print_json(asdict(account) | {"senders": senders, "kinds": {k: asdict(t) for k, t in kinds.items()}})
    else:
        if rows := [
            [kind, t.department or "review", _counts(t.filed)]
            for kind, t in kinds.items()
            if t.department or len(t.filed) > 1
        ]:
            print_table(["Kind", "From a stranger, goes to", "Senders filed"], rows)
            out.print()
        _print_account(account, senders)


def _progress(items: Iterable[T], total: int) -> Iterator[T]:
    """A bar on a terminal, and a line now and then in a log."""
    logged = time.monotonic()
    for done, item in enumerate(with_progress(items, total, "Reading"), 1):
        yield item
        if not (out.is_terminal and err.is_terminal) and (
            done == total or time.monotonic() > logged + LOG_SECONDS
        ):
            err.print(f"Read {done} of {total} files.")
            logged = time.monotonic()


def _senders(registry: "Registry") -> list[dict[str, Any]]:
    def is_split_by_kind(sender: "LearnedSender") -> bool:
        is_usual = registry.learned.habits.senders_split
        return bool(sender.kinds) and all(
            len(tally.filed) == 1 and (is_usual or tally.department) for tally in sender.kinds.values()
        )

    return [
        {
            "sender": key,
            "name": registry.senders[key].name or sender.name,
            "department": registry.department_of(key),
            "filed": dict(sender.filed),
            "kinds": {kind: dict(tally.filed) for kind, tally in sender.kinds.items()},
            "inconsistent": not is_split_by_kind(sender)
            and _is_spread(registry.senders[key].department, sender.filed),
            "known_by": sender.known_by,
            "letters": list(sender.letters),
        }
        for key, sender in registry.learned.senders.items()
        if sender.filed
    ]


def _is_spread(department: str | None, filed: Iterable[str]) -> bool:
    """Whether a sender's department and its letters are in more than one place."""
    return len({place.casefold() for place in (department, *filed) if place}) > 1


def _counts(filed: Mapping[str, int]) -> str:
    return ", ".join(f"{count} in {department}" for department, count in filed.items())


def _print_account(account: "Account", senders: list[dict[str, Any]]) -> None:
    def say(text: str) -> None:
        out.print(text, soft_wrap=True)

    inconsistent = [sender for sender in senders if sender["inconsistent"]]
    routed = [sender for sender in senders if sender["department"] and not sender["inconsistent"]]
    split = [s for s in senders if _is_spread(s["department"], s["filed"]) and not s["inconsistent"]]
    routed = [s for s in routed if s not in split]
    if routed:
        rows = (
            [s["name"], s["department"], sum(s["filed"].values()), " and ".join(s["known_by"]) or "its entry"]
            for s in routed
        )
        print_table(["Sender", "Goes to", "Letters", "Known by"], rows)
        say("")
    if split:
        rows = (
            [s["name"], ", ".join(f"{kind} in {' and '.join(filed)}" for kind, filed in s["kinds"].items())]
            for s in split
        )
        print_table(["Sender whose mail goes by its kind", "Filed"], rows)
        say("")
    if inconsistent:
        say("Filed inconsistently. Set the department in the Gallery, or move the file and learn again:")
        rows = (
            [s["name"], _counts(s["filed"]), s["department"] or "review", ", ".join(s["letters"])]
            for s in inconsistent
        )
        print_table(["Sender", "Filed", "Goes to", "For example"], rows)
        say("")
    for problem in account.problems[:MOST_PROBLEMS]:
        say(f"Not read: {problem}")
    counts = {
        "Letters in the folders": account.letters,
        "  not read before": account.new,
        "  that Logospot put there itself, which teach nothing": account.routed_by_us,
        "Files that could not be read": len(account.problems),
        "Senders whose mail is now routed": len(routed),
        "Senders whose mail is split by its kind": len(split),
        "Senders seen once": len(senders) - len(routed) - len(split) - len(inconsistent),
        "Senders filed inconsistently": len(inconsistent),
    }
    for what, count in counts.items():
        if count or what.startswith("Senders"):
            say(f"{what}: {count}")
    if tried := sum(account.trial.values()):
        right, wrong, left = account.trial.values()
        say(
            f"Of the {tried} filed letters, each judged without itself and without your rules, it would have "
            f"routed {right} rightly and {wrong} wrongly, and left {left} for review."
        )
        if left > right:
            say("Each had one example fewer to go by than new mail has, which matters in a small filing.")
