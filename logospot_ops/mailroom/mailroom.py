"""A mailroom's parts, each opened when first needed."""

import difflib
import hashlib
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from pydantic_core import to_json

from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.destinations import TRAYS
from logospot_ops.errors import SetupError
from logospot_ops.mailroom.learning.stored import load_learned
from logospot_ops.mailroom.ledger.database import Ledger, open_ledger, postgres_url, sqlite_url
from logospot_ops.mailroom.settings import Settings
from logospot_ops.mailroom.storage.archive import Archive
from logospot_ops.mailroom.storage.files import PRIVATE_FOLDER, check_bucket, make_folder
from logospot_ops.mailroom.storage.locations import Connections, Place, locate, no_connections
from logospot_ops.mailroom.storage.pages import PageStore
from logospot_ops.senders.learned import Learned
from logospot_ops.senders.loading import load_registry
from logospot_ops.senders.registry import Registry
from logospot_ops.spotting.gallery import Gallery
from logospot_ops.spotting.match import Spotter
from logospot_ops.spotting.methods import make_spotter, user_cache
from logospot_ops.toml_files import parse_toml

SETTINGS_FILE = "mailroom.toml"
STATE_FOLDER = ".logospot"


class Mailroom:
    """The settings and gallery are read once, so open it anew for each task or request."""

    def __init__(self, location: str | Path, connections: Connections = no_connections) -> None:
        self.connections = connections
        self.problems: list[str] = []
        """Faults that a task worked around, so that other mail goes on. They make its run red."""
        self.root = locate(str(location), connections)
        self.location = str(self.root if isinstance(self.root, Path) else location)
        file = self.root / SETTINGS_FILE
        try:
            self.settings = parse_toml(Settings, file.read_bytes(), file)
        except (FileNotFoundError, NotADirectoryError):
            raise SetupError(
                f"{file} is missing. Check the path, or create it with `logospot init`."
            ) from None

    def reopened(self) -> "Mailroom":
        """With the senders as they are now."""
        again = Mailroom(self.location, self.connections)
        again.problems = self.problems
        return again

    @cached_property
    def inbox(self) -> Place:
        return self.locate(self.settings.storage.inbox)

    @cached_property
    def gallery_folder(self) -> Place:
        return self.locate(self.settings.storage.gallery)

    @cached_property
    def departments_folder(self) -> Place:
        return self.locate(self.settings.storage.departments)

    @cached_property
    def archive(self) -> Archive:
        return Archive(self.locate(self.settings.storage.archive))

    @cached_property
    def pages(self) -> PageStore:
        return PageStore(self.locate(self.settings.storage.pages))

    @cached_property
    def ledger(self) -> Ledger:
        storage = self.settings.storage
        if storage.ledger_conn_id:
            return open_ledger(postgres_url(self.connections(storage.ledger_conn_id)))
        file = self.locate(storage.ledger)
        if not isinstance(file, Path):
            raise SetupError("SQLite needs a local disk. Set ledger_conn_id or ledger under [storage].")
        return open_ledger(sqlite_url(file))

    @cached_property
    def enrolled(self) -> Registry:
        """The senders as people have set them."""
        folder = self.gallery_folder
        # On S3 an empty folder does not exist.
        if not isinstance(folder, Path):
            check_bucket(folder)
        exists = isinstance(folder, Path) or folder.exists()
        return load_registry(folder, self.cache) if exists else Registry()

    @cached_property
    def has_ledger(self) -> bool:
        """Before its first run a mailroom may have none, and looking at it should not make one."""
        storage = self.settings.storage
        return bool(storage.ledger_conn_id) or self.locate(storage.ledger).exists()

    @cached_property
    def registry(self) -> Registry:
        """With what was learned."""
        learned = load_learned(self.ledger, self.enrolled.gallery) if self.has_ledger else Learned()
        registry = self.enrolled.with_learned(learned)
        for number, rule in enumerate(self.settings.rules, 1):
            if rule.sender and rule.sender not in registry.senders:
                nearest = difflib.get_close_matches(rule.sender, registry.senders, n=1)
                hint = f"Did you mean {nearest[0]!r}?" if nearest else "Enroll the sender or remove the rule."
                raise SetupError(
                    f"{SETTINGS_FILE}: rule {number} names {rule.sender!r}, who is not in the gallery. {hint}"
                )
        return registry

    @cached_property
    def spotter(self) -> Spotter:
        return self.spotter_for(self.registry.sought)

    def spotter_for(self, gallery: Gallery) -> Spotter:
        settings = self.settings
        return make_spotter(
            gallery,
            settings.method,
            threshold=settings.threshold,
            cache=self.cache,
            paper=settings.paper,
        )

    @cached_property
    def knowledge(self) -> Knowledge:
        settings = self.settings
        # Without logos, so that no index is loaded only to learn T.
        spotter = make_spotter(Gallery(), settings.method, threshold=settings.threshold, paper=settings.paper)
        return Knowledge(settings, self.registry, spotter.threshold)

    @cached_property
    def local_state(self) -> Path:
        """A private folder on this machine, also for a mailroom on S3."""
        if isinstance(self.root, Path):
            return self.root / STATE_FOLDER
        return user_cache() / hashlib.sha256(self.location.encode()).hexdigest()[:16]

    @cached_property
    def cache(self) -> Path:
        """A local folder for what can be built again."""
        folder = self.local_state / "cache"
        make_folder(folder, PRIVATE_FOLDER)
        return folder

    @cached_property
    def logos_fingerprint(self) -> str:
        """Changes with anything that could give a page other matches."""
        return _digest(
            self.registry.sought.logos_digest, self.settings.model_dump(include={"method", "paper"})
        )

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that could decide waiting mail differently."""
        asked = {"departments", "rules", "own", "threshold", "languages", "logo_alone"}
        settings = self.settings.model_dump(include=asked)
        registry = self.registry
        names = ascii([*registry.senders, *registry.faults])  # A folder's name need not be valid text.
        senders = list(registry.senders.values()), dict(registry.learned.senders), registry.learned.habits
        return _digest(self.logos_fingerprint, names, senders, settings)

    def folder(self, destination: str) -> Place:
        if destination in TRAYS:
            return self.locate(getattr(self.settings.storage, destination))
        return self.departments_folder / destination

    def address(self, path: Place) -> str:
        """Of an archived file: a local path, or a URL as Airflow's ObjectStoragePath takes it."""
        if isinstance(path, Path):
            return str(path)
        archive = self.settings.storage.archive
        url = urlsplit(archive if "://" in archive else self.location)
        return f"s3://{url.username}@{path.path}"

    def present_address(self, address: str) -> str:
        """Of an archived file whose address was noted earlier, perhaps before the archive was moved."""
        return self.address(self.archive.path_for(address))

    def locate(self, location: str) -> Place:
        return locate(location, self.connections, self.root)


def _digest(*parts: object) -> str:
    return hashlib.sha256(to_json(parts)).hexdigest()[:16]
