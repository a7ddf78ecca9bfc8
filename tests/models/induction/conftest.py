import pytest

from lexpect.data.treebanks.conllu import read_trees


@pytest.fixture
def tree(tmp_path):
    """Reads tokens written `form/tag/head/relation`. A form that ends in ~ has no space after."""

    def read(text):
        rows = []
        for number, token in enumerate(text.split(), 1):
            form, tag, head, relation = token.split("/")
            space = "SpaceAfter=No" if form.endswith("~") else "_"
            rows.append((number, form.rstrip("~"), "_", "_", tag, "_", head, relation, "_", space))
        path = tmp_path / "tree.conllu"
        path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
        return next(read_trees(path))

    return read
