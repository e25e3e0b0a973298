"""Many identical files are one image, at the same cost for each."""

from morelike.catalog.data_folder import own_data_folder
from morelike.catalog.matching import Content, Matcher
from morelike.scanning.walk import File
from morelike.settings import Settings


def steps_for(copies, directory):
    """Count SQLite's instructions while the copies come, and then go, the main file first."""
    steps = []
    paths = [f"{n:05}.jpg" for n in range(copies)]
    main_files = "SELECT path FROM files WHERE NOT secondary UNION ALL SELECT path FROM images"
    settings = Settings(folder=directory, data_dir=directory)
    with own_data_folder(directory, directory, settings) as database, database.transaction():
        matcher = Matcher(database)
        database.execute("SELECT 1").connection.set_progress_handler(lambda: steps.append(1), 10)
        for path in reversed(paths):
            matcher.attach(File(path, 1, 1), Content(b"bytes", b"pixels"))
        assert database.execute(main_files).fetchall() == [(paths[0],)] * 2
        for path in paths[:-1]:
            matcher.remove(path)
        assert database.execute(main_files).fetchall() == [(paths[-1],)] * 2
    return len(steps)


def test_ten_times_the_copies_take_ten_times_the_work(tmp_path):
    assert steps_for(1000, tmp_path / "many") < 12 * steps_for(100, tmp_path / "few")
