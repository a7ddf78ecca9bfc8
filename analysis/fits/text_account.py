"""What a report says of a fit of text: of words, or of counts."""

import math

from ...models.ice import PRESETS
from .account import Account, Finding, number

_PAPER = PRESETS["paper"]
PEOPLE = (0.10, 0.05, 0.18)
"""The update weight that priming gives, with its 95% interval; docs/fitting-text.md says how."""
_CLEAR_GAIN = 2  # standard errors


class TextAccount(Account):
    main = ("prior_weight", "sample_size", "update_weight")
    paper = {  # noqa: RUF012
        name: (getattr(_PAPER, name), words.format(getattr(_PAPER, name)))
        for name, words in (
            ("prior_weight", "not stated; {:,.0f} in the paper preset"),
            ("sample_size", "{:,.0f}, by choice"),
            ("update_weight", "not stated; {:.3f} in the paper preset"),
        )
    }
    likelihood = ""

    def applies(self) -> bool:
        is_text = self.settings["model"] == "text"
        return is_text and self.settings.get("likelihood", "counts") == self.likelihood

    def unit(self, parameter: str) -> str | None:
        if parameter.endswith("_sd"):
            return "SD of its logit" if parameter.startswith("update") else "SD of its log"
        return "log odds" if parameter.startswith("repeat[") else ""

    def _weights(self, remark: str) -> Finding:
        detail = (
            f"prior_weight is {self.findings.estimate('prior_weight')} and sample_size "
            f"{self.findings.estimate('sample_size')}; the paper fixed the sample size at "
            f"{_PAPER.sample_size:g}. {remark}"
        )
        if "document" in self.fit["posterior"].dims:
            return Finding("weights", "plain", "For a typical document:", detail)
        detail += " Documents differ far more than these intervals suggest."
        return Finding("weights", "plain", "For this one document:", detail)

    def _text(self) -> str:
        words = self.fit["constant_data"]["words"]
        documents = f"{words.size:,} document{'s' * (words.size > 1)}"
        return f"{int(words.sum()):,} content words in {documents}"

    def _levels(self) -> str:
        sizes = self.fit["posterior"].sizes
        within = f" within each of {sizes['group']} groups" if "group" in sizes else ""
        return ("document" in sizes) * (
            " Each document had its own prior weight and update weight, bivariate normal on the "
            f"log and logit scales (with an LKJ(2) prior on their correlation){within}."
        )


class WordAccount(TextAccount):
    likelihood = "words"

    @property
    def misfit_advice(self) -> str:
        if all("repeat" in name for name in self.findings.misses):
            return "The three weights can be used: repeated words have no bearing on them."
        return (
            "The weights are those with which this model predicts the text best, not its true "
            "ones: report the misfit with them. Unlike kinds of text may fit better apart."
        )

    def remark(self) -> str:
        return (
            "sample_size is how sharply the expectation chooses a new word, and update_weight how "
            "fast it fades. ICE values depend on update_weight alone. The terms of repeat and "
            "choice account for what is not that expectation."
        )

    def verdict(self) -> list[Finding]:
        remark = "Both depend on the space's vectors, far more than update_weight does."
        found = [self._weights(remark), *self._held_out()]
        if self.findings.identified("update_weight") != "no":
            found.append(self._beside_people())
        return found

    def _held_out(self) -> list[Finding]:
        if not (held := self.settings.get("held_out")):
            return []
        detail = (
            f"On {held['words']:,} held-out words the model gains {held['bits']:.2f} bits a word "
            f"over frequency alone (standard error {held['se']:.2f}): {held['from_repeats']:.2f} "
            f"from words that repeat, and {held['bits'] - held['from_repeats']:.2f} from choosing "
            "new ones."
        )
        if held["bits"] > _CLEAR_GAIN * held["se"]:
            return [Finding("held_out", "good", "Context predicts new text.", detail)]
        return [Finding("held_out", "doubt", "No clear gain from context on new text.", detail)]

    def _beside_people(self) -> Finding:
        weight = float(self.fit["posterior"]["update_weight"].median())
        detail = (
            "Priming gives people an update weight of {:.2f} ({:.2f} to {:.2f}), one word after "
            "the prime. ".format(*PEOPLE)
            + f"Here it is {number(weight)}, so the expectation is half replaced in "
            f"{math.log(0.5) / math.log1p(-weight):.0f} content words; the last few words also "
            "have terms of their own. With ICE's gain as the only term, the weight that best "
            f"predicts new words is {self.settings['gain_alone']['update_weight']:.2g}."
        )
        return Finding("people", "plain", "Beside people:", detail)

    def methods(self) -> str:
        text = (
            f"We fitted a model of the next word, built on ICE (McDonald & Brew), to "
            f"{self._text()}. A word either repeated an earlier one, with a probability that "
            "depended on its distance, uses, frequency and position and on the document's repeats "
            "so far, or was new. A new word was "
            "chosen in proportion to its frequency times the exponential of its context gain "
            "multiplied by the sample size. Further terms took in its links with the last eight "
            "words and its frequency, and let the gain's weight vary with frequency, position and "
            "those links. The likelihood of each new word was "
            f"conditional on {self.settings['alternatives']:,} alternatives, sampled by frequency."
            f"{self._levels()}"
        )
        if held := self.settings.get("held_out"):
            text += (
                f" On {held['words']:,} held-out words the model gained {held['bits']:.2f} bits a "
                f"word (SE {held['se']:.2f}) over word frequency."
            )
        return text


class CountAccount(TextAccount):
    likelihood = "counts"

    @property
    def misfit_advice(self) -> str:
        return (
            "Its observations are resampled corpus counts, not text, so the intervals are too "
            "narrow to report. Use it to compare documents under one cap; for estimates, use "
            "--likelihood words."
        )

    def remark(self) -> str:
        return "ICE values depend on update_weight alone. These weights hold for this cap only."

    def verdict(self) -> list[Finding]:
        detail = (
            f"With the cap at {self.settings['counts']:,} counts a word, update_weight is "
            f"{self.findings.estimate('update_weight')}. Another cap moves prior_weight, "
            "sample_size and update_weight far beyond their intervals."
        )
        capped = Finding("update_weight", "doubt", "All three weights depend on the cap.", detail)
        remark = f"Both also depend on the {self.settings['dimensions']:,} context words."
        return [capped, self._weights(remark)]

    def methods(self) -> str:
        return (
            f"We fitted the Dirichlet-multinomial model behind ICE (McDonald & Brew) to "
            f"{self._text()}. Each word's context counts were subsampled to at most "
            f"{self.settings['counts']:,}, a cap on which all three weights depend.{self._levels()}"
        )
