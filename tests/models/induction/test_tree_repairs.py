from lexpect.models.induction.tree_repairs import repair


def arcs(tokens):
    return {node.form: (node.head.form, node.dep) for node in tokens}


def test_hyphens_join_and_quotes_vanish(tree):
    nodes = tree(
        '"/``/6/punct Well~/RB/4/advmod -~/HYPH/4/punct fed/VBN/5/amod cats/NNS/6/nsubj '
        "sleep/VBP/0/ROOT ././6/punct"
    )
    root, tokens = repair(nodes)
    assert [(node.index, node.form) for node in tokens] == list(
        enumerate(["Well-fed", "cats", "sleep", "."], 1)
    )
    assert [child.form for child in root.children] == ["cats"]


def test_a_small_clauses_subject_is_the_verbs_object(tree):
    _, tokens = repair(tree("We/PRP/2/nsubj saw/VBD/0/ROOT her/PRP/4/nsubj leave/VB/2/ccomp"))
    assert arcs(tokens)["her"] == ("saw", "dobj") and arcs(tokens)["leave"] == ("saw", "xcomp")


def test_a_finite_clause_keeps_its_subject(tree):
    _, tokens = repair(tree("We/PRP/2/nsubj saw/VBD/0/ROOT she/PRP/4/nsubj left/VBD/2/ccomp"))
    assert arcs(tokens)["she"] == ("left", "nsubj")


def test_the_first_of_two_clauses_is_the_main_one(tree):
    root, tokens = repair(
        tree("It/PRP/2/nsubj fell/VBD/5/ccomp ,/,/5/punct she/PRP/5/nsubj said/VBD/0/ROOT")
    )
    assert root.form == "fell" and tokens[-1].follows_its_report


def test_a_fronted_object_leaves_a_gap_all_the_way_down(tree):
    _, tokens = repair(
        tree(
            "What/WP/6/dobj did/VBD/4/aux she/PRP/4/nsubj try/VB/0/ROOT to/TO/6/aux read/VB/4/xcomp"
        )
    )
    assert arcs(tokens)["What"] == ("try", "filler") and tokens[5].missing == "dobj"
    assert [node.form for node in tokens if node.has_gap] == ["try", "read"]


def test_an_unmarked_gap_is_a_doubtful_object(tree):
    _, tokens = repair(tree("Books/NNS/0/ROOT she/PRP/3/nsubj read/VBD/1/relcl"))
    assert tokens[2].missing == "dobj" and tokens[2].is_doubtful


def test_as_soon_as_opens_a_clause(tree):
    _, tokens = repair(
        tree(
            "As/RB/2/advmod soon/RB/7/advmod as/IN/5/mark it/PRP/5/nsubj fell/VBD/2/advcl "
            "we/PRP/7/nsubj ran/VBD/0/ROOT"
        )
    )
    assert arcs(tokens)["fell"] == ("ran", "advcl") and arcs(tokens)["soon"] == ("fell", "advmod")


def test_two_roots_are_no_tree(tree):
    assert repair(tree("Go/VB/0/ROOT stop/VB/0/ROOT")) is None
