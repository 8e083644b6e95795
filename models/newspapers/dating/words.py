"""The words of mastheads in English, German, French, Spanish, Norwegian, Danish, Swedish, Dutch, Italian and Czech.

All are in lower case without accents. Old spellings and the usual abbreviations are included.
"""

import re
import unicodedata

MONTHS = (
    "january jan januar janner janvier janv enero januari gennaio leden ledna",
    "february feb febr februar hornung fevrier fevr febrero februari febbraio unor unora",
    "march mar marz maerz merz mars marzo marts maart brezen brezna",
    "april apr avril abril aprile duben dubna",
    "may mai mayo maj mei maggio kveten kvetna",
    "june jun juni juny juin junio giugno cerven cervna",
    "july jul juli juillet juil julio luglio cervenec cervence",
    "august aug aout agosto augusti augustus srpen srpna",
    "september sep sept septbr septembre septiembre setiembre settembre zari",
    "october oct oktober okt oktbr octbr octobre octubre ottobre rijen rijna",
    "november nov novbr novembre noviembre listopad listopadu",
    "december dec dezember dez decbr dezbr decembre diciembre desember des dicembre prosinec prosince",
)
WEEKDAYS = (
    "monday montag lundi lunes mandag maandag lunedi pondeli",
    "tuesday dienstag dinstag mardi martes tirsdag tisdag dinsdag martedi utery",
    "wednesday mittwoch mercredi miercoles onsdag woensdag mercoledi streda",
    "thursday donnerstag jeudi jueves torsdag thorsdag donderdag giovedi ctvrtek",
    "friday freitag freytag vendredi viernes fredag vrijdag venerdi patek",
    "saturday samstag sonnabend samedi sabado lordag loverdag laurdag zaterdag sabato sobota",
    "sunday sonntag dimanche domingo sondag sundag zondag domenica nedele",
)
QUARTERS = (
    "firstquarter 1stquarter 1quartal erstesquartal 1ertrimestre premiertrimestre primertrimestre 1kvartal",
    "secondquarter 2ndquarter 2quartal zweitesquartal 2etrimestre deuxiemetrimestre segundotrimestre 2kvartal",
    "thirdquarter 3rdquarter 3quartal drittesquartal 3etrimestre troisiemetrimestre tercertrimestre 3kvartal",
    "fourthquarter 4thquarter 4quartal viertesquartal 4etrimestre quatriemetrimestre cuartotrimestre 4kvartal",
)
SEASONS = (
    "spring summer autumn fall winter fruhling fruhjahr sommer herbst printemps ete automne hiver primavera verano "
    "otono invierno varen hosten vinter lente zomer herfst estate autunno inverno jaro leto podzim zima"
)
ORDINALS = "st nd rd th d er ten te de den"
BEFORE_DAY = "den le the de il am morning evening"

NUMBER = re.compile(
    r"(?:\b(?:number|nummer|numero|issue|heft|cislo|num|nro|nr|no|n)|№|#)[\s.:°º]*"
    r"(\d{1,2}[ ,.']\d{3}|\d{1,6})(?!\d|[a-z]\b)"
)
VOLUME = re.compile(r"\b(?:volume|vol|jahrgang|jahrg|band|argang|ano|annee|tome)[\s.:]*\d+")
SUPPLEMENT = re.compile(
    r"supplement|suplemento|beilage|beiblatt|\bbilag|tillegg|tillaeg|bijvoegsel|bijlage|priloha|pro[sf]pe[ck]tus"
)
FOUNDED = re.compile(r"founded|established|\bestd?\b|since|gegrundet|\bseit\b|fonde|depuis|fundad|grunnlagt|grundlagt")
PAGE_NUMBER = re.compile(r"(?:page|seite|side|pagina|pag|strana|str|p)?[\s.\-–—()]*(\d{1,3})[\s.\-–—()]*")

_WITHOUT_DECOMPOSITION = str.maketrans({"ø": "o", "ſ": "s", "æ": "a", "ß": "s"})


def plain(text: str) -> str:
    """In lower case, without accents."""
    letters = unicodedata.normalize("NFD", text.lower().translate(_WITHOUT_DECOMPOSITION))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
