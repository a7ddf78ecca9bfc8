import numpy as np

from lexpect.data.spaces.scanning import Pieces


def test_pieces_are_numbered_as_a_dictionary_would_while_the_table_grows():
    generator, pieces, numbers = np.random.default_rng(0), Pieces.none(), {}
    for _ in range(3):
        lengths = generator.integers(1, 25, 20_000)
        words = ["".join(generator.choice(list("abé"), length)) for length in lengths]
        pieces, places = pieces.read(np.frombuffer(f" {'  '.join(words)} ".encode(), np.uint8))
        assert places.tolist() == [numbers.setdefault(word, len(numbers)) for word in words]
    assert pieces.spellings[: pieces.size].tobytes().decode().split() == list(numbers)
