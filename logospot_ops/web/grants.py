"""Whose mail a visitor may see, by [access] in mailroom.toml."""

from dataclasses import dataclass

from logospot_ops.destinations import DISCARDED, REVIEW
from logospot_ops.mailroom.settings import EVERYTHING, Settings
from logospot_ops.web.access import Forbidden, Visitor

ROLE = "role:"
ADMINISTRATORS = "admin"


@dataclass(frozen=True)
class Grants:
    places: frozenset[str] | None
    """Departments and trays. None is everything."""

    @property
    def everything(self) -> bool:
        return self.places is None

    @property
    def nothing(self) -> bool:
        return self.places == frozenset()

    def __contains__(self, place: object) -> bool:
        return self.places is None or place in self.places

    def need(self, place: str, purpose: str) -> None:
        if place not in self:
            what = "all mail" if place == EVERYTHING else place
            raise Forbidden(f"{purpose} needs access to {what}. An admin can grant it in mailroom.toml.")


def grants_of(visitor: Visitor, settings: Settings) -> Grants:
    roles = {role.lower() for role in visitor.roles}

    def is_meant(holder: str) -> bool:
        if holder.startswith(ROLE):
            return holder.removeprefix(ROLE).strip() in roles
        return holder == visitor.name.lower()

    places = {place for place, holders in settings.access.items() if any(map(is_meant, holders))}
    if REVIEW in places and DISCARDED not in settings.departments:
        places.add(DISCARDED)
    return Grants(None if ADMINISTRATORS in roles or EVERYTHING in places else frozenset(places))
