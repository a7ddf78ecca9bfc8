"""What the user asked to fit, as one formula."""

from dataclasses import dataclass

from ..errors import LexpectError
from ..files.tables import Table
from ..limits import check_range
from .formulas import GAIN, Formula, names_of, neighbour, parse_formula, sides, with_neighbours

ICE_TERMS = ("distinctiveness", GAIN)
DEFAULT_COVARIATES = ("log_frequency", "length", "is_content")


@dataclass(frozen=True)
class Request:
    """The names are those of `lexpect.fit`."""

    response: str | None = None
    family: str | None = None
    formula: str | None = None
    item: str | None = None
    subject: str | None = None
    spillover: int = 0
    following: int = 0
    ice: bool = True
    gain: bool = True
    slopes: bool = True

    def explained(self) -> tuple[str, bool]:
        """The response's name, and whether the formula asks for its log."""
        text, tilde, _ = (self.formula or "").partition("~")
        is_expression = "(" in text or text.lstrip().startswith(("-", "!"))
        left = sides(f"{text} ~ 1")[0] if tilde and is_expression else None
        is_log = left is not None and left.head == "log" and len(left.parts) == 1
        left = left.parts[0] if left is not None and is_log else left
        if left is not None and left.kind != "name":
            raise LexpectError(f"Before the ~ can stand a column or its log(), but not {left}.")
        name = left.head if left else text.strip(" `") if tilde else ""
        if not (self.response or name):
            raise LexpectError("Name the column to be explained with --response.")
        if name and self.response and name != self.response:
            raise LexpectError(
                f"The formula explains '{name}', but the response is '{self.response}'."
            )
        return self.response or name, is_log

    def _around(self, names: list[str]) -> list[str]:
        return with_neighbours(names, self.spillover, self.following)

    def whole_formula(self, table: Table) -> Formula:
        """With the ICE terms, and the neighbours that the options ask for."""
        check_range("spillover", self.spillover, 0, 9)
        check_range("following", self.following, 0, 9)
        if self.formula is None and not self.ice:
            raise LexpectError("With --no-ice, give a --formula.")
        # The default covariates are lexpect's, even where the table has others of the same name.
        own = ["lexpect_" * (name in table.frame.columns) + name for name in DEFAULT_COVARIATES]
        text = self.formula.split("~", 1)[-1] if self.formula else ""
        text = " + ".join(self._around(own)) if self.formula is None else text
        given = parse_formula(text)
        for name in names_of(given.products()) if self.ice else ():
            stem = neighbour(name)[0]
            if stem in ICE_TERMS and {name, stem} & set(table.frame.columns):
                raise LexpectError(
                    f"{table.name} has its own '{stem}', and so has lexpect. To use yours, "
                    "rename it or give --no-ice; to use lexpect's, remove yours."
                )
        if not self.gain and any(neighbour(name)[0] == GAIN for name in names_of(given.terms)):
            raise LexpectError(f"With --no-gain, leave {GAIN} out of the formula.")
        named = [term[0].head for term in given.terms if len(term) == 1]
        spreading = list(ICE_TERMS[: 1 + self.gain]) if self.ice else []
        spreading += [name for name in (*ICE_TERMS, "reanalysis") if name in named]
        if (self.spillover or self.following) and not spreading:
            raise LexpectError(
                "The formula has no term of lexpect's to spill over. For a column's value at "
                "another word, write NAME_lag1 or NAME_next1."
            )
        return parse_formula(text, self._around(list(dict.fromkeys(spreading))))
