"""What `LanguageLearner` says about its own result."""

from dataclasses import dataclass

from ratkern.languages.words import Word, shown


@dataclass(frozen=True)
class RuleReport:
    """`str()` gives it in words.

    Attributes:
        examples: The number of training items.
        suspects: The positions of those whose label the rules contradict.
        held_out_accuracy: By cross-validation over the distinct strings; None if there was none.
        folds: The number of folds behind it.
        states: Those of the minimal complete DFA; None if it outgrew the default budget.
        questions: Strings on which rules that fit as well, and are nearly as short, disagree.
        settled: True if no such rules were found, and the rules hold up on held-out strings.
        fits_poorly: True if the errors are too many to be put down to wrong labels.
    """

    examples: int
    suspects: list[int]
    held_out_accuracy: float | None
    folds: int
    states: int | None
    questions: list[Word]
    settled: bool
    fits_poorly: bool

    @property
    def training_errors(self) -> int:
        return len(self.suspects)

    def __str__(self) -> str:
        lines = [f"Training errors: {self.training_errors:,} of {self.examples:,}"]
        if self.held_out_accuracy is not None:
            lines.append(f"{self.folds}-fold cross-validation: {self.held_out_accuracy:.3f}")
        size = "too large to build" if self.states is None else f"{self.states:,} state"
        lines.append(f"Minimal DFA: {size}{'s' * (self.states not in (None, 1))}")
        if self.settled:
            lines.append("No other rules of about this length were found to fit the sample.")
        elif self.questions:
            lines.append("The sample does not settle the language. Label these, and learn again:")
            lines += [f"  {shown(question)}" for question in self.questions]
        else:
            lines.append("The sample does not settle the language: more examples may help.")
        if self.fits_poorly:
            lines.append("These rules fit poorly: the language may lie outside the cover.")
        return "\n".join(lines)
