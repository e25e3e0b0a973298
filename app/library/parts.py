"""The parts of an open collection that its background jobs share."""

import threading
from pathlib import Path

from ..settings import Settings
from .database import Database
from .model_slot import ModelSlot
from .pools import Pools
from .snapshots import Snapshots
from .spool import Spool
from .stores import Stores


class Parts:
    def __init__(self, root: Path, settings: Settings, database: Database) -> None:
        directory = database.path.parent
        self.root, self.settings, self.database = root, settings, database
        self.stores = Stores(database)
        self.slot = ModelSlot(database, settings.model)
        pools = Pools(directory, settings.exact_limit)
        self.snapshots = Snapshots(database, self.stores, self.slot, pools, settings.exact_limit)
        self.spool = Spool(directory)
        self.stop = threading.Event()
