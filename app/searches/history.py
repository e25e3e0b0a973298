"""What the searches' histories still show."""

from ..catalog.database import Database


def is_in_a_history(database: Database, image_id: str) -> bool:
    query = """
        SELECT 1 FROM sessions CROSS JOIN latest_marks ON session = sessions.id
        WHERE image = ? AND label IS NOT NULL
    """
    return bool(database.value(query, [image_id]))
