"""The characters that the recogniser can read, and how a transcription is spelt in them."""

import re
import string
import unicodedata

ACCENTED = "àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþÿāăąćċčďđēėęěğġģħĩīįķĺļľłńņňőœŕřśşšșťțũūůűųŵŷźżžẽ"
SIGNS = ".,;:!?¡¿'\"„«»()[]-—/&*†§¶%+=×°$£€@#_|½¼¾⅓⅔⅛"
ALPHABET = ("", " ", *string.ascii_letters, *string.digits, *"ſßıİ", *ACCENTED, *ACCENTED.upper(), *SIGNS)
COLUMNS = {character: column for column, character in enumerate(ALPHABET)}

# Transcribers differ over these, so each group is read as one character.
VARIANTS = str.maketrans(
    dict.fromkeys("’‘ʼ`´", "'")
    | dict.fromkeys("“”", '"')
    | dict.fromkeys("⸗¬‐‑\N{SOFT HYPHEN}", "-")
    | {"–": "—", "‚": ",", "ꝛ": "r", "º": "°", "ţ": "ț", "Ţ": "Ț", "ﬅ": "ſt"}
    | {"\N{COMBINING LATIN SMALL LETTER E}": "\N{COMBINING DIAERESIS}"}
)


def spelt(transcription: str) -> str:
    """As the recogniser reads it: ligatures and raised letters resolved, and no space before a stop or comma."""
    text = unicodedata.normalize("NFC", transcription.translate(VARIANTS))
    text = "".join(c if c in COLUMNS else unicodedata.normalize("NFKC", c) for c in text)
    return re.sub(r"(?<=\w) (?=[,;:!?]|\.(?! ?\.))", "", " ".join(text.split()))


def is_readable(text: str) -> bool:
    return all(character in COLUMNS for character in text)
