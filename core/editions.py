"""The editions in which a newspaper may appear on one day."""

from collections.abc import Sequence

# Each edition by its name, with whether it is a later one of its day.
EDITIONS = {
    **dict.fromkeys(("Morgenausgabe", "Frühausgabe", "Morgenblatt", "Morning edition", "Édition du matin"), False),
    **dict.fromkeys(("Edición de la mañana", "Edizione del mattino", "Morgenutgave", "Morgenudgave"), False),
    **dict.fromkeys(("Morgonupplaga", "Ochtendblad", "Ochtendeditie", "Ranní vydání"), False),
    **dict.fromkeys(("Mittagsausgabe", "Abendausgabe", "Nachtausgabe", "Mittagblatt", "Abendblatt"), True),
    **dict.fromkeys(("Afternoon edition", "Evening edition", "Late edition", "Final edition", "Extra edition"), True),
    **dict.fromkeys(("Édition du soir", "Edición de la tarde", "Edición de la noche", "Edizione della sera"), True),
    **dict.fromkeys(("Aftenutgave", "Aftenudgave", "Aftonupplaga", "Avondblad", "Avondeditie", "Večerní vydání"), True),
    **dict.fromkeys(("Extrablatt", "Sonderausgabe", "Édition spéciale"), True),
}


def edition_order(edition: str | None, listed: Sequence[str], earlier: int) -> int:
    """Its place in its day, from 1. `listed` are the title's; `earlier` issues of the day precede it in its bundle."""
    if edition in listed:
        return listed.index(edition) + 1
    return max(earlier + 1, 2 if EDITIONS.get(edition or "") else 1)
