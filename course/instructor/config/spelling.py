"""Offers the right spelling of a mistyped name."""

from difflib import get_close_matches


def suggestion(word: str, choices: list[str]) -> str:
    """A sentence that offers the choice nearest to a mistyped word, if one is near."""
    spelt = {choice.casefold(): choice for choice in choices}
    near = get_close_matches(word.casefold(), spelt, n=1)
    return f" Did you mean '{spelt[near[0]]}'?" if near else ""
