"""What is worked out from a model's files is right, also when its cache is not."""

import json

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from morelike.encoders.pretrained import DEFAULT_MODEL
from morelike.encoders.pretrained.files import TOKENIZER
from morelike.encoders.pretrained.prepared import prepared
from tests.models import need_runtime, real_model

ARRAYS = {"first": np.arange(500), "second": np.ones(3)}


def made(folder, origin=b"a model"):
    """Return whether it had to be made."""
    calls = []
    arrays = prepared(folder, "test", origin, lambda: calls.append(1) or ARRAYS)
    assert json.dumps(arrays, default=np.ndarray.tolist) == json.dumps(
        ARRAYS, default=np.ndarray.tolist
    )
    return bool(calls)


def test_it_is_made_once_for_each_origin(tmp_path):
    assert [made(tmp_path), made(tmp_path), made(tmp_path, b"another")] == [True, False, True]
    assert len(list(tmp_path.iterdir())) == 2


def test_no_damage_gives_other_values(tmp_path):
    made(tmp_path)
    [path] = tmp_path.iterdir()
    intact = path.read_bytes()
    for at in range(0, len(intact), 23):
        path.write_bytes(intact[:at] + bytes([intact[at] ^ 1]) + intact[at + 1 :])
        made(tmp_path)
    path.write_bytes(intact[:-40])

    assert [made(tmp_path), made(tmp_path)] == [True, False]


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path):
    (tmp_path / "cache").write_text("not even root can make a folder here")

    assert made(tmp_path / "cache" / "model") and made(tmp_path / "cache" / "model")


@pytest.fixture(scope="module")
def tokenizers():
    from tokenizers import Tokenizer

    from morelike.encoders.pretrained.vocabulary import Vocabulary

    files = real_model(DEFAULT_MODEL).files
    whole = Tokenizer.from_file(str(files.require(TOKENIZER)))
    whole.enable_truncation(64)
    return Vocabulary(files), whole


@settings(max_examples=200, deadline=None, database=None)
@given(st.text() | st.text("aeinorst hl.,19'é", max_size=200))
@example("a photo of a red kite over snowy mountains, internationalisation")
@example("église gothique, 教会, церковь, كنيسة, 🐟🧑‍🔬")
@example("a <eos> and a <mask>, <table> <0x41> \0 " + "=" * 90)
@example("wind turbine " * 38)
def test_a_tokenizer_cut_to_one_phrase_agrees_with_the_whole(tokenizers, phrase):
    vocabulary, whole = tokenizers

    assert vocabulary.encode(phrase, 64, "<pad>") == whole.encode(phrase).ids


def test_the_weights_bits_cannot_overflow_on_this_cpu():
    need_runtime()
    from morelike.encoders.pretrained import quantisation
    from morelike.encoders.pretrained.graph import Graph

    graph, ones = Graph(), np.ones((197, 768), np.float32)
    [product] = quantisation.products(graph, ones, 197, [-ones], quantisation.weight_bits())

    assert graph.run_once(product)[0] == pytest.approx(np.full((197, 197), -768), rel=1e-5)
