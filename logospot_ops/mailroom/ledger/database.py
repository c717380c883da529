"""Connect to the ledger, bring its schema up to date, and lock."""

import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import sqlalchemy
from filelock import FileLock
from sqlalchemy import URL, String, column, create_engine, func, inspect, select, table
from sqlalchemy.exc import DatabaseError, InterfaceError
from sqlalchemy.orm import Session

from logospot_ops.errors import SetupError
from logospot_ops.mailroom.storage.files import PRIVATE_FILE, PRIVATE_FOLDER, make_folder
from logospot_ops.mailroom.storage.locations import Connection

VERSION_TABLE = "logospot_version"
"""Not Alembic's default, which Airflow's own database uses."""
MIGRATIONS = Path(__file__).with_name("migrations")
"""Each file's name starts with its revision."""
LOCK_POLL_SECONDS = 0.05


class Ledger:
    is_whole = True
    """See ScopedLedger."""

    def __init__(self, url: URL) -> None:
        self._file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        if self._file and not self._file.exists():
            make_folder(self._file.parent, PRIVATE_FOLDER)
            self._file.touch(PRIVATE_FILE)
        self.engine = create_engine(
            url,
            hide_parameters=True,
            pool_pre_ping=not self._file,
            connect_args={"timeout": 60} if self._file else {"connect_timeout": 20},
        )
        self._migrate()

    @contextmanager
    def session(self) -> Iterator[Session]:
        """One transaction. Its rows stay readable after it."""
        with self._explained(), Session(self.engine, expire_on_commit=False) as session, session.begin():
            yield session

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Wait for a lock that ends with its process, so that a kill leaves nothing to wait out."""
        key = zlib.crc32(f"logospot {name}".encode())
        if self._file:
            folder = self._file.parent / "locks"
            make_folder(folder, PRIVATE_FOLDER)
            with FileLock(folder / f"{key:08x}", mode=PRIVATE_FILE):
                yield
            return
        with ExitStack() as ending:
            with self._explained():
                connection = ending.enter_context(self.engine.connect())
                ending.callback(connection.invalidate)  # It may be dead, so attempt no rollback.
                connection.execution_options(isolation_level="AUTOCOMMIT")
                # Out of the pool, or those who wait could leave the holder no connection to work with.
                connection.detach()
                if driver := connection.connection.dbapi_connection:
                    ending.callback(driver.close)  # Ending the database session frees the lock.
                # A statement that waited would hold a snapshot, and so keep erased rows on disk.
                while not connection.scalar(select(func.pg_try_advisory_lock(key))):
                    time.sleep(LOCK_POLL_SECONDS)
            yield

    @contextmanager
    def outside_transaction(self) -> Iterator[sqlalchemy.Connection]:
        with self._explained(), self.engine.connect() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT")

    def _migrate(self) -> None:
        known = sorted(file.name.partition("_")[0] for file in MIGRATIONS.glob("versions/[0-9]*.py"))
        with self._explained(), self.engine.connect() as connection:
            stamp = select(column("version_num", String)).select_from(table(VERSION_TABLE))
            version = connection.scalar(stamp) if inspect(connection).has_table(VERSION_TABLE) else None
        if version == known[-1]:
            return
        if version and version not in known:
            raise SetupError("A newer Logospot wrote this ledger. Upgrade Logospot to open it.")
        # Alembic is slow to import, and every command and task opens the ledger.
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", "logospot_ops.mailroom.ledger:migrations")
        with self.lock("migrate"), self._explained(), self.engine.begin() as connection:
            if self._file:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                # Python's driver opens no transaction for DDL, and a kill would leave half a schema.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DatabaseError, InterfaceError) as error:
            where = self._file or f"{self.engine.url.database} on {self.engine.url.host}"
            cause = str(error.orig).partition("\n")[0]  # PostgreSQL goes on to quote the row.
            raise SetupError(
                f"The ledger {where} cannot be used: {cause}. Check that its database is up and "
                "that its disk has room; the next run goes on from here."
            ) from error


@cache
def open_ledger(url: URL) -> Ledger:
    """One pool of connections for each ledger in a process."""
    return Ledger(url)


def sqlite_url(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


def postgres_url(connection: Connection) -> URL:
    return URL.create(
        "postgresql+psycopg",
        connection.login,
        connection.password,
        connection.host,
        connection.port,
        connection.schema,
        {key: str(value) for key, value in connection.extra_dejson.items() if key.startswith("ssl")},
    )
