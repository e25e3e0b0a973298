"""The parts of an open collection that its background jobs share."""

import threading
from pathlib import Path

from ..catalog.database import Database
from ..settings import Settings
from ..vectors.indexes import Indexes
from ..vectors.snapshots import Snapshots
from ..vectors.stores import Stores
from .model_state import ModelSlot
from .spool import Spool


class Parts:
    def __init__(self, root: Path, settings: Settings, database: Database) -> None:
        directory = database.path.parent
        self.root, self.settings, self.database = root, settings, database
        self.stores = Stores(database)
        self.slot = ModelSlot(database, settings.model)
        indexes = Indexes(directory, settings.exact_limit)
        self.snapshots = Snapshots(database, self.stores, self.slot, indexes, settings.exact_limit)
        self.spool = Spool(directory)
        self.stop = threading.Event()
