"""Tokenizers that are ready in milliseconds.

SigLIP 2's takes a second to load, and 300 MB. But byte-pair encoding can only use the tokens and
merges that spell a piece of the phrase, so a tokenizer made of those alone gives the same result.
"""

import json
from collections.abc import Iterable
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from xxhash import xxh3_64_intdigest

from .files import TOKENIZER, ModelFiles
from .prepared import Arrays, prepared

_SMALL_BYTES = 4_000_000  # these load whole in a tenth of a second
_BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]


class Vocabulary:
    def __init__(self, files: ModelFiles) -> None:
        contents = files.require(TOKENIZER).read_bytes()
        self._index: Arrays = {}
        if len(contents) > _SMALL_BYTES:
            make = partial(_index, contents)
            self._index = prepared(files.prepared_folder(), "vocabulary-1", contents, make)
        self._rest = self._index["rest"].tobytes() if self._index else contents
        self._tokenizer = Tokenizer.from_buffer(self._rest)
        self._lock = Lock()

    def encode(self, phrase: str, length: int, padding: str | None) -> list[int]:
        """At most `length` tokens; exactly so many if a token to pad with is named."""
        tokenizer = self._tokenizer_for(phrase) if self._index else self._tokenizer
        with self._lock:
            tokenizer.enable_truncation(length)
            tokenizer.no_padding()
            ids: list[int] = tokenizer.encode(phrase).ids
        return ids + [tokenizer.token_to_id(padding)] * (length - len(ids)) if padding else ids

    def _tokenizer_for(self, phrase: str) -> Tokenizer:
        longest = int(self._index["longest"])
        pieces = {
            word[start : start + length]
            for word in self._words(phrase)
            for start in range(len(word))
            for length in range(1, longest + 1)
        }
        tokens = self._look_up("tokens", pieces)
        pairs = {
            _pair(token[:at], token[at:]): [token[:at], token[at:]]
            for token in tokens
            for at in range(1, len(token))
        }
        ranks = self._look_up("merges", pairs)
        settings = json.loads(self._rest)
        settings["model"]["vocab"] |= tokens
        settings["model"]["merges"] = [pairs[key] for key in sorted(ranks, key=ranks.__getitem__)]
        return Tokenizer.from_str(json.dumps(settings))

    def _words(self, phrase: str) -> list[str]:
        normalizer, splitter = self._tokenizer.normalizer, self._tokenizer.pre_tokenizer
        text = normalizer.normalize_str(phrase) if normalizer else phrase
        return [word for word, _ in splitter.pre_tokenize_str(text)] if splitter else [text]

    def _look_up(self, table: str, keys: Iterable[str]) -> dict[str, int]:
        known, values, keys = self._index[table], self._index[f"{table}_values"], list(keys)
        wanted = _hashes(keys)
        places = np.searchsorted(known, wanted).clip(max=len(known) - 1)
        return {keys[at]: int(values[places[at]]) for at in np.flatnonzero(known[places] == wanted)}


def _index(contents: bytes) -> Arrays:
    """Sorted hashes of the tokens and merges, and the rest of the file. Empty for other kinds."""
    settings = json.loads(contents)
    model = settings["model"]
    marks_words = model.get("continuing_subword_prefix") or model.get("end_of_word_suffix")
    if model.get("type") != "BPE" or marks_words:
        return {}
    tokens, merges = model["vocab"], model["merges"]
    pairs = (_pair(*(each.split(" ") if isinstance(each, str) else each)) for each in merges)
    index = _table("tokens", tokens, np.fromiter(tokens.values(), np.int32))
    index |= _table("merges", pairs, np.arange(len(merges), dtype=np.int32))
    always = {
        token: tokens[token] for token in (*_BYTE_TOKENS, model.get("unk_token")) if token in tokens
    }
    always |= {added["content"]: added["id"] for added in settings["added_tokens"]}
    model |= {"vocab": always, "merges": []}
    rest = np.frombuffer(json.dumps(settings).encode(), np.uint8)
    return index | {"rest": rest, "longest": np.array(max(map(len, tokens)))}


def _table(name: str, keys: Iterable[str], values: NDArray[Any]) -> Arrays:
    hashes = _hashes(keys)
    order = hashes.argsort()
    return {name: hashes[order], f"{name}_values": values[order]}


def _hashes(keys: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, keys)), np.uint64)


def _pair(left: str, right: str) -> str:
    return f"{left}\0{right}"
