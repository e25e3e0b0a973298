"""The names of what a data folder holds."""

DATABASE = "morelike.db"
# The number of commits, kept outside too: SQLite drops the end of a damaged log without a word.
COMMITS = "morelike.commits"
BEFORE_MIGRATION = "morelike.format-{}.db"
IDENTITY = "collection.json"
OVERVIEW = "overview.npz"
IMPORTED = "imported.bin"
OWNERS_LOCK, OPENING_LOCK, WRITING_LOCK = "morelike.lock", "opening.lock", "writing.lock"
KEYWORDS_LOCK = "keywords.lock"
VECTORS, INDEX, THUMBNAILS = FOLDERS = ("vectors", "index", "thumbnails")

# With the logs and unfinished copies that lie beside them.
FILE_PATTERNS = (
    *(f"{name}*" for name in (DATABASE, IDENTITY, OVERVIEW, BEFORE_MIGRATION.partition("{")[0])),
    *(COMMITS, IMPORTED, OWNERS_LOCK, OPENING_LOCK, WRITING_LOCK, KEYWORDS_LOCK),
)
