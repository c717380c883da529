"""Open a mailroom's inbox, whether it is a folder or a bucket."""

from pathlib import Path, PurePath

from logospot_ops.destinations import TRAYS
from logospot_ops.errors import SetupError
from logospot_ops.mailroom.intake.bucket import BucketInbox
from logospot_ops.mailroom.intake.folder import FolderInbox
from logospot_ops.mailroom.intake.inbox import Inbox
from logospot_ops.mailroom.mailroom import Mailroom


def open_inbox(mailroom: Mailroom) -> Inbox:
    folder, settings = mailroom.inbox, mailroom.settings
    own = [
        mailroom.gallery_folder,
        mailroom.departments_folder,
        mailroom.archive.folder,
        mailroom.pages.folder,
    ]
    for other in (*own, *map(mailroom.folder, TRAYS), mailroom.root):
        if PurePath(str(other.resolve())).is_relative_to(str(folder.resolve())):
            raise SetupError(
                f"{other} lies within the inbox, where its files would be taken for mail. Move one."
            )
    return FolderInbox(folder, settings) if isinstance(folder, Path) else BucketInbox(folder, settings)
