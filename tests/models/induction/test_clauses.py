import pytest

from lexpect.models.induction.clauses import analyse_verb, clause_label, role_fillers
from lexpect.models.induction.tree_repairs import repair

SHE = "She/PRP/2/nsubj "
REDUCED = (
    "Keys/NNS/5/nsubj found/VBN/1/acl by/IN/2/agent guests/NNS/3/pobj vanished/VBD/0/ROOT "
    "././5/punct"
)


@pytest.mark.parametrize(
    ("text", "form", "frame"),
    [
        (SHE + "slept/VBD/0/ROOT soundly/RB/2/advmod", "past", "intransitive"),
        (SHE + "looks/VBZ/0/ROOT at/IN/2/prep it/PRP/3/pobj", "present_sg", "prepositional"),
        (SHE + "gave/VBD/0/ROOT him/PRP/2/dative tea/NN/2/dobj", "past", "ditransitive"),
        (SHE + "picked/VBD/0/ROOT it/PRP/2/dobj up/RP/2/prt", "past", "particle_object"),
        (SHE + "said/VBD/0/ROOT it/PRP/4/nsubj fell/VBD/2/ccomp", "past", "bare_clause"),
        (
            SHE + "said/VBD/0/ROOT that/IN/5/mark it/PRP/5/nsubj fell/VBD/2/ccomp",
            "past",
            "that_clause",
        ),
        (SHE + "tried/VBD/0/ROOT to/TO/4/aux go/VB/2/xcomp", "past", "infinitive"),
        # The auxiliary decides the form, whatever the tagger said.
        ("She/PRP/3/nsubj had/VBD/3/aux left/VBD/0/ROOT", "perfect", "intransitive"),
        (
            "She/PRP/3/nsubjpass was/VBD/3/auxpass sent/VBD/0/ROOT tea/NN/3/dobj",
            "passive",
            "passive_ditransitive",
        ),
    ],
)
def test_forms_and_frames(tree, text, form, frame):
    use = analyse_verb(repair(tree(text))[0])
    assert (use.chain[-1][1], use.frame, use.is_sound) == (form, frame, True)


def test_two_objects_and_a_clause_are_unsound(tree):
    text = SHE + "put/VBD/0/ROOT it/PRP/2/dobj tea/NN/2/dobj we/PRP/6/nsubj ran/VBD/2/ccomp"
    assert not analyse_verb(repair(tree(text))[0]).is_sound


def test_a_reduced_relatives_noun_is_its_patient(tree):
    _, tokens = repair(tree(REDUCED))
    fillers = [(role, node.form) for role, node in role_fillers(analyse_verb(tokens[1]))]
    assert fillers == [("patient", "Keys"), ("agent", "guests")]


def test_only_the_main_subject_has_a_relative(tree):
    _, tokens = repair(tree(REDUCED))
    assert clause_label(tokens[1], tokens[0], tokens) == ("VP", "relative")
    assert clause_label(tokens[1], None, tokens) == ("VP", "modifier")


def test_a_subordinate_clause_is_fronted_only_before_its_verb(tree):
    _, before = repair(
        tree("If/IN/3/mark it/PRP/3/nsubj fell/VBD/5/advcl we/PRP/5/nsubj ran/VBD/0/ROOT")
    )
    _, after = repair(
        tree("We/PRP/2/nsubj ran/VBD/0/ROOT if/IN/5/mark it/PRP/5/nsubj fell/VBD/2/advcl")
    )
    assert clause_label(before[2], before[3], before) == ("Fronted", "fronted")
    assert clause_label(after[4], after[0], after) == ("Subordinate", "clause")
