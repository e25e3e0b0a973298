"""Finding images by their details, and the values that a collection has to find them by."""

import json

import numpy as np

from ..arrays import Rows
from ..decoding.details import Place
from ..paths import folded
from .database import Database

_EARTH_KM = 6371.0088
_PRESENT = "row NOT IN (SELECT row FROM images WHERE NOT present)"
_WITH_A_VALUE = {
    "taken": "SELECT row FROM images WHERE taken_at IS NOT NULL",
    "camera": "SELECT row FROM images WHERE camera IS NOT NULL",
    "rating": "SELECT row FROM images WHERE rating IS NOT NULL AND rating != 0",
    "keyword": "SELECT DISTINCT image AS row FROM keywords",
    "near": "SELECT row FROM images WHERE latitude IS NOT NULL",
}


def rows_with_a_value(database: Database, kind: str) -> Rows:
    return _rows(database, _WITH_A_VALUE[kind])


def count_with_a_value(database: Database, kind: str) -> int:
    return int(database.value(f"SELECT count(*) FROM ({_WITH_A_VALUE[kind]}) WHERE {_PRESENT}"))


def rows_taken(database: Database, first_day: str, last_day: str) -> Rows:
    query = "SELECT row FROM images WHERE taken_at >= ? AND taken_at <= ?"
    return _rows(database, query, first_day, f"{last_day}T99")


def rows_rated(database: Database, least: int, most: int = 5) -> Rows:
    return _rows(database, "SELECT row FROM images WHERE rating BETWEEN ? AND ?", least, most)


def rows_with_keyword(database: Database, keyword: str) -> Rows:
    wanted = folded("|".join(" ".join(name.split()) for name in keyword.split("|")))
    return _rows(database, "SELECT image AS row FROM keywords WHERE folded = ?", wanted)


def rows_by_camera(database: Database, typed: str) -> Rows:
    """By a part of its name. `#` and a serial number, after that or alone, names one body."""
    name, _, serial = folded(" ".join(typed.split())).partition("#")
    query = "SELECT row FROM images WHERE camera = ? AND camera_serial IS ?"
    found = [
        _rows(database, query, camera, number)
        for camera, number, _ in cameras(database, missing_too=True)
        if name.strip() in folded(camera) and serial.strip() in ("", folded(number or ""))
    ]
    return np.concatenate([np.zeros(0, np.int64), *found])


def rows_near(database: Database, place: Place, km: float) -> Rows:
    query = """
        SELECT json_group_array(row), json_group_array(latitude), json_group_array(longitude)
        FROM images WHERE latitude BETWEEN ?1 - ?2 AND ?1 + ?2
            AND min(abs(longitude - ?3), 360 - abs(longitude - ?3)) <= ?4
    """
    reach = km / _EARTH_KM
    degrees = np.degrees(reach)
    across = degrees / np.cos(np.radians(min(abs(place.latitude) + degrees, 90)))  # at the most
    columns = database.execute(query, [place.latitude, degrees, place.longitude, across]).fetchone()
    rows, latitudes, longitudes = map(json.loads, columns)
    north, centre = np.radians(latitudes), np.radians(place.latitude)
    east = np.radians(np.subtract(longitudes, place.longitude))
    haversine = np.sin((north - centre) / 2) ** 2
    haversine += np.cos(north) * np.cos(centre) * np.sin(east / 2) ** 2
    angles = 2 * np.arcsin(np.sqrt(np.minimum(haversine, 1)))
    return np.array(rows, np.int64)[np.flatnonzero(angles <= reach)]


def cameras(database: Database, missing_too: bool = False) -> list[tuple[str, str | None, int]]:
    """Each body's name, serial number and images, the most used first."""
    query = f"""
        SELECT camera, camera_serial, count(*) FROM images INDEXED BY images_by_camera
        WHERE camera IS NOT NULL AND (? OR {_PRESENT}) GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2
    """
    return database.execute(query, [missing_too]).fetchall()


def keywords(database: Database) -> list[tuple[str, int]]:
    """Each keyword and its images, the most used first."""
    query = f"""
        SELECT min(name), count(*) FROM (SELECT *, image AS row FROM keywords)
        WHERE {_PRESENT} AND NOT instr(folded, '|') GROUP BY folded ORDER BY 2 DESC, folded
    """
    return database.execute(query).fetchall()


def _rows(database: Database, query: str, *parameters: object) -> Rows:
    """As one string, a million rows come three times sooner than one by one."""
    listed = database.value(f"SELECT group_concat(row) FROM ({query})", parameters)
    return np.fromstring(listed or "", np.int64, sep=",")
