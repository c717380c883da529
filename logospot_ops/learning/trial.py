"""Try what was learned on the filed letters themselves, each as if it were new."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from logospot_ops.deciding.placing import place_for
from logospot_ops.learning.agreement import agreement, latest_filings, two_different
from logospot_ops.learning.habits import habits_of, tallies_of
from logospot_ops.learning.letters import Letter
from logospot_ops.learning.senders import Lesson
from logospot_ops.senders.classifier import Opinion
from logospot_ops.senders.learned import Learned
from logospot_ops.senders.registry import Registry

MOST_ROUNDS = 200
"""With more letters than this, each round leaves out several, which keeps the work in step with them."""


def try_on_the_filing(
    letters: Sequence[Letter], lesson: Lesson, gallery: Registry, opinions: Mapping[str, Opinion]
) -> Counter[str]:
    """Count the letters that the filing alone would route right or wrong, or leave for review.

    `opinions` are the classifier's, by letter, from when it was fitted without that letter.
    """
    filed = [letter for letter in letters if letter.kind and latest_filings(letter)]
    by_sender = defaultdict(list)
    for letter in filed:
        by_sender[lesson.keys.get(letter.id, letter.id)].append(letter)
    tallies, counts = {key: tallies_of(own) for key, own in by_sender.items()}, Counter[str]()
    for tried in (filed[start::MOST_ROUNDS] for start in range(min(MOST_ROUNDS, len(filed)))):
        left_out = {letter.id: lesson.keys.get(letter.id, letter.id) for letter in tried}
        rest = {
            key: [each for each in by_sender[key] if each.id not in left_out] for key in left_out.values()
        }
        kinds = {key: tallies_of(own) for key, own in rest.items()}
        senders = {
            key: replace(known, kinds=kinds[key], standing=agreed.standing, filed=agreed.filed, letters=("",))
            for key, own in rest.items()
            if (known := lesson.senders.get(key)) and (agreed := agreement(own))
        }
        registry = gallery.with_learned(Learned(senders, habits=habits_of(tallies | kinds, gallery)))
        for letter in tried:
            key = left_out[letter.id]
            is_known = key in senders and (letter.recognised or two_different(rest[key]))
            assert letter.kind
            place = place_for(letter.kind, key if is_known else None, registry).in_view_of(
                opinions.get(letter.id)
            )
            chosen = (place.department or "").casefold()
            places = {str(filing.department).casefold() for filing in latest_filings(letter)}
            counts["left" if not chosen else "right" if chosen in places else "wrong"] += 1
    return counts
