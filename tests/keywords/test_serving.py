"""Who may write keywords through a server."""

import pytest

from morelike.errors import ForbiddenError
from morelike.service.keywords import NewKeywords, TakeBack, UndoKeywords
from morelike.service.opening import visiting
from morelike.settings import Settings
from morelike.web.keywords import KeywordRoutes
from tests.keywords.sidecars import sidecars_in


@pytest.mark.parametrize(
    ("given", "may"),
    [
        ({}, True),
        ({"host": "0.0.0.0"}, False),
        ({"public_host": ["photos.test"]}, False),
        ({"token": "secret"}, False),
        ({"token": "secret", "write_keywords": True}, True),
        ({"write_keywords": False}, False),
    ],
)
def test_a_shared_server_only_previews_unless_its_owner_says_so(library, reds, given, may):
    with visiting(Settings(folder=library.root, data_dir=library.place[2], **given)) as service:
        routes = KeywordRoutes(service)
        assert (routes.get_keyword_status().refusal is None) == may
        assert routes.write_keywords(reds.id, NewKeywords(keyword="a", dry_run=True)).changed == 6
        if may:
            routes.write_keywords(reds.id, NewKeywords(keyword="a"))
        else:
            with pytest.raises(ForbiddenError, match="MORELIKE_WRITE_KEYWORDS"):
                routes.write_keywords(reds.id, NewKeywords(keyword="a"))
            with pytest.raises(ForbiddenError):
                routes.undo_keywords(UndoKeywords())
            with pytest.raises(ForbiddenError):
                routes.take_back_keyword(TakeBack(keyword="a"))
    assert len(sidecars_in(library.root)) == 6 * may
