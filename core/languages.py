"""What a BCP 47 language tag means for reading: the script, and Tesseract's data for it."""

import re
from dataclasses import dataclass
from typing import Self

from .errors import BadInput

# By usual script: each language's code, and the name of Tesseract's data for it.
_LANGUAGES = {
    "Latn": "af:afr br:bre ca:cat cs:ces cy:cym da:dan de:deu en:eng eo:epo es:spa et:est eu:eus fi:fin fo:fao fr:fra "
    "enm:enm frm:frm "
    "fy:fry ga:gle gd:gla gl:glg hr:hrv hu:hun id:ind is:isl it:ita la:lat lb:ltz lt:lit lv:lav ms:msa mt:mlt nb:nor "
    "nl:nld nn:nor no:nor oc:oci pl:pol pt:por ro:ron sk:slk sl:slv sq:sqi sv:swe sw:swa tr:tur vi:vie",
    "Cyrl": "be:bel bg:bul kk:kaz ky:kir mk:mkd mn:mon ru:rus sr:srp tg:tgk uk:ukr",
    "Arab": "ar:ara fa:fas ps:pus ug:uig ur:urd",
    "Hebr": "he:heb yi:yid",
    "Grek": "el:ell grc:grc",
    "Deva": "hi:hin mr:mar ne:nep sa:san",
    "Kore": "ko:kor",
    "Hans": "zh:chi_sim",
    "Jpan": "ja:jpn",
    "Armn": "hy:hye",
    "Geor": "ka:kat",
    "Thai": "th:tha",
}
LANGUAGES = {
    code: (script, pack)
    for script, entries in _LANGUAGES.items()
    for code, pack in (entry.split(":") for entry in entries.split())
}
# Tesseract's data for any language in a script, and the end of its Debian package's name.
SCRIPTS = {
    "Latf": ("Fraktur", "script-frak"),
    "Latn": ("Latin", "script-latn"),
    "Cyrl": ("Cyrillic", "script-cyrl"),
    "Arab": ("Arabic", "script-arab"),
    "Hebr": ("Hebrew", "script-hebr"),
    "Hang": ("Hangul", "script-hang"),
    "Hant": ("chi_tra", "chi-tra"),
}
PPOCR_SCRIPTS = ("Latn", "Hans", "Hant", "Jpan")
OLD_LATIN_LANGUAGES = ("ang", "dum", "fro", "gmh", "gml", "goh", "non", "pro")  # Tesseract has only their script
NO_LANGUAGE = ("und", "mul", "zxx")  # what catalogues say for unknown, several and none
TRADITIONAL_REGIONS = ("tw", "hk", "mo")
TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}))?(?:[-_][a-z0-9]{1,8})*")


@dataclass(frozen=True)
class Tag:
    """Both are None where nobody has named a language."""

    code: str | None = None
    script: str | None = None

    @classmethod
    def parse(cls, tag: str | None) -> Self:
        if not tag:
            return cls()
        match = TAG.fullmatch(tag.strip().lower())
        code, script = (match[1], match[2] and match[2].title()) if match else (None, None)
        if code in NO_LANGUAGE and not script:
            return cls()
        if code and code not in LANGUAGES:  # catalogues use the three-letter codes of ISO 639-2: deu or ger
            from langcodes import Language

            code = Language.get(code).prefer_macrolanguage().language or code
        if match and code == "zh" and match[3] in TRADITIONAL_REGIONS:
            script = script or "Hant"
        usual = "Latn" if code in OLD_LATIN_LANGUAGES else LANGUAGES.get(code or "", (None,))[0]
        if not (script in SCRIPTS or (usual and script in (None, usual))):
            raise BadInput(
                f"{tag} is not a language that can be read. "
                "Give a BCP 47 tag or a catalogue's code, such as fr, ger or mi-Latn."
            )
        return cls(code, script or usual)

    @property
    def suits_print(self) -> bool:
        """Its alphabet is that of the listed languages, without Esperanto's and Vietnamese's letters."""
        is_listed = self.code in (None, *LANGUAGES, *OLD_LATIN_LANGUAGES, *NO_LANGUAGE) and self.code not in (
            "eo",
            "vi",
        )
        return self.script == "Latf" or (self.script in (None, "Latn") and is_listed)

    @property
    def suits_ppocr(self) -> bool:
        """Its alphabet lacks most of Vietnamese's letters."""
        return self.script in (None, *PPOCR_SCRIPTS) and self.code != "vi"

    @property
    def right_to_left(self) -> bool:
        return self.script in ("Arab", "Hebr")

    @property
    def pack(self) -> tuple[str, str]:
        """Tesseract's data, and the Debian package that holds it."""
        usual, name = LANGUAGES.get(self.code or "en", (None, ""))
        name, package = (name, name.replace("_", "-")) if self.script in (None, usual) else SCRIPTS[str(self.script)]
        return name, f"tesseract-ocr-{package}"
