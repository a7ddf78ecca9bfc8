"""The grammar's names for words and phrases that are not clauses."""

from ...data.treebanks.conllu import Node
from .tree_repairs import INTERROGATIVES, SUBJECTS, WH_TAGS, is_verb

_BY_RELATION = {
    "cc": "And",
    "preconj": "Either",
    "neg": "Not",
    "prt": "Particle",
    "predet": "Predet",
    "intj": "Interjection",
    "case": "Genitive",
    "quantmod": "Degree",
}
_FUNCTIONS = {
    **dict.fromkeys((*SUBJECTS, "ROOT"), "subj"),
    **dict.fromkeys(("attr", "acomp", "oprd"), "pred"),
    "dobj": "obj",
    "dative": "iobj",
    "pobj": "pobj",
    "npadvmod": "adv",
    "poss": "poss",
}
_PLURAL_PRONOUNS = {"i", "you", "we", "they", "these", "those", "some", "many", "both", "few"}
_KINDS = {
    **dict.fromkeys(("NameP", "Pronoun", "Subject", "NameSubject", "NameNP"), "NP"),
    **dict.fromkeys(("Relative", "Subordinate", "ThatClause", "BareClause", "WhClause"), "Clause"),
    **dict.fromkeys(("Participle", "ParticipleP"), "Adjective"),
    "Article": "Determiner",
}


def kind_of(symbol: str) -> str:
    """A symbol without its finer distinctions."""
    if symbol == "NP.poss":
        return "Determiner"
    stem = symbol.partition(".")[0].partition("^")[0].partition("-")[0]
    return _KINDS.get(stem) or (stem.removesuffix("P") if len(stem) > 3 else stem)


def relation(node: Node) -> str:
    """A conjunct has the relation of the first in its list."""
    while node.dep == "conj":
        node = node.head
    return node.dep


def heads_clause(node: Node) -> bool:
    is_modifier = node.dep in _BY_RELATION or node.dep == "mark"
    return (
        is_verb(node)
        and not is_modifier
        and relation(node) not in ("amod", "compound", "prep", "nmod")
    )


def simple_tag(node: Node) -> str | None:
    """The tag of a word that heads neither a clause nor a noun phrase."""
    dep, tag = relation(node), node.tag
    if node.dep in _BY_RELATION:
        return _BY_RELATION[node.dep]
    if node.dep == "mark":
        if node.lemma in INTERROGATIVES and node.head.dep != "advcl":
            return "Whether"
        return "That" if node.lemma == "that" else "Subordinator"
    if dep in ("prep", "agent") or node.child("pobj") or tag in ("IN", "TO"):
        return {"of": "Of", "by": "By"}.get(node.lemma, "Preposition")
    if dep in ("det", "poss") and not tag.startswith("NN"):
        if node.lemma in ("a", "an", "the"):
            return "Article"
        return "WhDeterminer" if tag in WH_TAGS else "Determiner"
    if dep == "nummod" or (dep in ("compound", "nmod") and tag == "CD"):
        return "Number"
    if dep in ("compound", "nmod"):
        return "NamePart" if tag.startswith("NNP") else "Compound"
    if dep == "amod":
        return "Participle" if is_verb(node) else "Adjective"
    if tag == "WRB":
        return "WhAdverb"
    if dep == "advmod" or tag.startswith("RB"):
        return "Degree" if node.index < node.head.index and not is_verb(node.head) else "Adverb"
    if tag.startswith("JJ") and dep not in (*SUBJECTS, "dobj", "pobj"):
        return "Predicative"
    return "Interjection" if tag == "UH" else None


def noun_function(node: Node) -> str:
    function = _FUNCTIONS.get(relation(node), "other")
    return "other" if node.dep == "conj" and function == "subj" else function


def noun_number(node: Node) -> str:
    return "pl" if node.tag in ("NNS", "NNPS") or node.lemma in _PLURAL_PRONOUNS else "sg"


def agreement(subject: Node | None) -> str:
    """The number that a finite verb agrees with; 'any' where the subject does not show it."""
    if subject is None or subject.tag in WH_TAGS or subject.tag == "EX":
        return "any"
    return "pl" if subject.child("conj") else noun_number(subject)


def noun_tag(node: Node) -> str:
    function, number = noun_function(node), noun_number(node)
    if node.tag in ("WP", "WDT") and not node.children:
        return "Relativiser" if node.head.dep == "relcl" else "Wh"
    if node.tag in ("PRP", "EX") or (
        node.tag == "DT" and not node.children and function != "other"
    ):
        return "Pronoun." + {"subj": f"subj.{number}", "iobj": "iobj"}.get(function, "obj")
    if node.tag in ("NN", "NNS"):
        return f"Noun.{number}.{function.replace('iobj', 'obj')}"
    return "Name" if node.tag.startswith("NNP") else "Number" if node.tag == "CD" else "Quantity"


def noun_phrase(node: Node, is_main_subject: bool) -> tuple[str, str]:
    """The phrase's symbol, and the family that shares what may follow the head."""
    function, is_name = noun_function(node), node.tag.startswith("NNP")
    if function == "subj":
        family = "Subject" if is_main_subject else "NP.subj"
        if node.child("conj"):
            return f"{'Name' * is_name}{family}.and", f"{family}.and"
        return f"{'Name' * is_name}{family}.{noun_number(node)}", family
    if function in ("iobj", "poss", "adv"):
        return f"NP.{function}", f"NP.{function}"
    return ("NameP", "NameP") if is_name else (f"NP.{function}", "NP")
