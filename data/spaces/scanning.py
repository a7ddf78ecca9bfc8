"""The first task of counting a corpus: its text as token ids."""

from array import array
from string import ascii_letters, digits
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels import kernel
from .corpus import DOCUMENT_END
from .tokens import JOINERS, Tokeniser, parts_of

Ids = NDArray[np.int32]
Bytes = NDArray[np.uint8]
END = 0
"""The token id of DOCUMENT_END."""

# Blanks the ASCII bytes that no token holds, so that few distinct pieces are left for Python.
_KEPT = (ascii_letters + digits + "'" + DOCUMENT_END).encode() + bytes(range(128, 256))
_BLANK, _JOINER = ord(" "), ord("-")
_BLANKS = bytes(b if b in _KEPT else _JOINER if chr(b) in JOINERS else _BLANK for b in range(256))
_HASH_START, _HASH_FACTOR = np.uint64(0xCBF29CE484222325), np.uint64(0x9E3779B97F4A7C15)
_START, _NUMBER, _HASH = range(3)


class Pieces(NamedTuple):
    """Distinct stretches of bytes between blanks, numbered as they were first seen."""

    spellings: Bytes
    """In order, each followed by a blank; then room for more."""
    slots: NDArray[np.int64]
    """A hash table of each piece's start in `spellings`, its number + 1 and its hash."""
    size: int
    """The bytes of `spellings` that are in use."""
    number: int

    @classmethod
    def none(cls) -> Pieces:
        return cls(np.empty(0, np.uint8), np.zeros((1 << 12, 3), np.int64), 0, 0)

    def read(self, text: Bytes) -> tuple[Pieces, Ids]:
        """These pieces and the new ones of a text that ends in a blank; and the text as numbers."""
        spellings, slots, size, number = self
        if size + len(text) > len(spellings):
            spellings = np.concatenate([spellings[:size], np.empty(size + len(text), np.uint8)])
        places = np.empty(len(text) // 2, np.int32)
        read = found = 0
        while read < len(text):
            if 2 * number >= len(slots):
                slots = _enlarged(slots)
            read, found, size, number = _number_pieces(
                text, read, places, found, spellings, slots, size, number
            )
        return Pieces(spellings, slots, size, number), places[:found]


@kernel(nogil=True)
def _number_pieces(
    text: Bytes,
    read: int,
    places: Ids,
    found: int,
    spellings: Bytes,
    slots: NDArray[np.int64],
    size: int,
    number: int,
) -> tuple[int, int, int, int]:
    """Reads on until the text ends or the table is half full."""
    mask = len(slots) - 1
    while read < len(text) and 2 * number < len(slots):
        start, mixed = read, _HASH_START
        while text[read] != _BLANK:
            mixed = (mixed << np.uint64(7) | mixed >> np.uint64(57)) ^ np.uint64(text[read])
            read += 1
        read += 1
        length = read - start
        if length == 1:
            continue
        hashed = np.int64(mixed * _HASH_FACTOR >> np.uint64(28))
        slot = hashed & mask
        while slots[slot, _NUMBER]:
            if slots[slot, _HASH] == hashed:
                known, same = slots[slot, _START], 0
                while same < length and spellings[known + same] == text[start + same]:
                    same += 1
                if same == length:
                    break
            slot = (slot + 1) & mask
        if not slots[slot, _NUMBER]:
            number += 1
            slots[slot, _START], slots[slot, _NUMBER], slots[slot, _HASH] = size, number, hashed
            for byte in text[start:read]:
                spellings[size] = byte
                size += 1
        places[found] = slots[slot, _NUMBER] - 1
        found += 1
    return read, found, size, number


@kernel(nogil=True)
def _enlarged(slots: NDArray[np.int64]) -> NDArray[np.int64]:
    larger = np.zeros((4 * len(slots), 3), np.int64)
    for old in range(len(slots)):
        if slots[old, _NUMBER]:
            slot = slots[old, _HASH] & (len(larger) - 1)
            while larger[slot, _NUMBER]:
                slot = (slot + 1) & (len(larger) - 1)
            for column in range(3):
                larger[slot, column] = slots[old, column]
    return larger


class Scan(NamedTuple):
    pieces: Bytes
    """The distinct stretches between ASCII separators, and a blank after each. Nearly all are one
    token."""
    places: Ids
    """The text, as places among `pieces`."""


def scan_text(text: str, keeps_case: bool) -> Scan:
    """Split a chunk and number its pieces, letting other threads run."""
    table = np.frombuffer(_BLANKS if keeps_case else _BLANKS.lower(), np.uint8)
    content = _blanked(np.frombuffer(f" {text}  ".encode(), np.uint8), table)
    pieces, places = Pieces.none().read(content)
    return Scan(pieces.spellings[: pieces.size].copy(), places)


@kernel(nogil=True)
def _blanked(text: Bytes, table: Bytes) -> Bytes:
    """All but the first and last byte, translated. A joiner stays only inside a word."""
    content = np.empty(len(text) - 2, np.uint8)
    for place in range(len(content)):
        byte = table[text[place + 1]]
        if byte == _JOINER:
            before, after = table[text[place]], table[text[place + 2]]
            is_inside = min(before, after) > _BLANK and before != _JOINER and after != _JOINER
            byte = text[place + 1] if is_inside else _BLANK
        content[place] = byte
    return content


class TokenNumbers:
    """Numbers the pieces of a corpus and their tokens, splitting each distinct piece once.

    The first token of a compound goes under the whole compound's name, so that it is counted.
    """

    def __init__(self, tokeniser: Tokeniser) -> None:
        self._tokeniser, self._pieces = tokeniser, Pieces.none()
        self.tokens = {DOCUMENT_END: END}
        self._starts, self._ids = array("q", [0]), array("i")

    def ids(self, scan: Scan) -> Ids:
        known, tokens = self._pieces.size, self.tokens
        self._pieces, numbers = self._pieces.read(scan.pieces)
        new = self._pieces.spellings[known : self._pieces.size].tobytes().decode()
        for piece in new.split(" ")[:-1]:
            if (piece.isascii() and piece.isalnum()) or piece == DOCUMENT_END:
                self._ids.append(tokens.setdefault(piece, len(tokens)))
            else:
                for word in self._tokeniser.words(piece):
                    for token in (word, *parts_of(word)[1:]):
                        self._ids.append(tokens.setdefault(token, len(tokens)))
            self._starts.append(len(self._ids))
        return _expand(scan.places, numbers, np.asarray(self._starts), np.asarray(self._ids))


@kernel(nogil=True)
def _expand(places: Ids, numbers: Ids, starts: NDArray[np.int64], tokens: Ids) -> Ids:
    total = 0
    for place in places:
        total += starts[numbers[place] + 1] - starts[numbers[place]]
    ids = np.empty(total, np.int32)
    total = 0
    for place in places:
        for token in range(starts[numbers[place]], starts[numbers[place] + 1]):
            ids[total] = tokens[token]
            total += 1
    return ids
