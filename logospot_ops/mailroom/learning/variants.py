"""Keep a confirmed variant of an enrolled logo as a further, learned logo of its sender."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import select, update

from logospot_ops.deciding.clues import Strength
from logospot_ops.mailroom.learning.stored import learned_logos
from logospot_ops.mailroom.ledger.tables import Document, MarkRow, PageRow
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.senders.learned import Learned, LearnedSender, is_learned
from logospot_ops.senders.registry import Registry
from logospot_ops.spotting.match import VARIANT
from logospot_ops.spotting.methods import make_spotter

if TYPE_CHECKING:
    from logospot_ops.learning.study import Study


def shows_a_new_variant(mailroom: Mailroom, document: Document) -> bool:
    """Whether a page bears the sender's name and a variant of its logo, and none of its learned logos."""
    clues = [c for c in (document.evidence or {}).get("clues", ()) if c["senders"] == [document.sender]]
    named = {c["page"] for c in clues if c["kind"] == "name" and c["strength"] != Strength.GUESS}
    pages = named & {c["page"] for c in clues if c["kind"] == "logo" and c["strength"] == Strength.WEAK}
    if not pages:
        return False
    with mailroom.ledger.session() as session:
        survey = session.scalar(select(PageRow.survey).filter_by(document_id=document.id, number=min(pages)))
    scores = (match["score"] for match in (survey or {}).get("matches", ()) if is_learned(match["logo"]))
    return max(scores, default=0) < mailroom.knowledge.threshold


def with_confirmed_variant(found: "Study", document: Document, gallery: Registry, is_filed: bool) -> "Study":
    """Make a study's variant its one cut-out, if it is of the sender whom both study and document name."""
    key, variant = document.sender or "", found.variant
    if key not in gallery.with_logos:
        return found
    if not is_filed:  # Nobody has looked at it, so it teaches no lines and no other picture, such as a stamp.
        found = replace(found, cut_outs=(), letterhead=found.letterhead.keeping([]))
    if variant and variant.sender == found.recognised == key and not document.personal:
        return replace(found, cut_outs=(variant.cut_out,))
    return found


def look_for_rivals(
    mailroom: Mailroom, senders: Mapping[str, LearnedSender], keys: Mapping[str, str]
) -> bool:
    """Note of each variant whether another sender's logo resembles it. Returns whether that changed.

    `senders` are the learned ones, and `keys` give each letter's sender.
    """
    from logospot_ops.mailroom.learning.keeping import Letters

    ledger = mailroom.ledger
    with ledger.session() as session:
        variants = session.scalars(select(MarkRow).where(MarkRow.variant, ~MarkRow.removed)).all()
    if not variants:
        return False
    # Without the variants, since each would fit itself so well that the spotter tried nothing else.
    names = [name for sender in senders.values() for name in sender.logos if name not in sender.variants]
    images = learned_logos(ledger, names)
    gallery = mailroom.enrolled.with_learned(Learned(senders, images)).sought
    spotter, letters, changes = make_spotter(gallery, cache=mailroom.cache), Letters(ledger), []
    for mark in variants:
        if cut_out := letters.cut_out(mark.name):
            alike = {m.sender for m in spotter.spot(np.pad(cut_out.image, 32, "edge")) if m.score >= VARIANT}
            if (unrivalled := alike <= {keys.get(mark.sha256)}) != mark.unrivalled:
                changes.append({"name": mark.name, "unrivalled": unrivalled})
    if changes:
        with ledger.session() as session:
            session.execute(update(MarkRow), changes)
    return bool(changes)
