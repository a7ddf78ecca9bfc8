"""Tables of trials and formulas, as the arrays of a regression."""
