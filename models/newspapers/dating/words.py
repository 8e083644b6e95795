"""The words of mastheads in English, German, French, Spanish, Norwegian, Danish, Swedish, Dutch, Italian and Czech.

All are spelt as `core.dates.plain` spells them. Old spellings and the usual abbreviations are included.
"""

import re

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
    r"(?:\b(?:n[uo]?[mn][bp][eo]r|nummer|numero|issue|heft|cislo|num|nro|nr|no|n)|№|#)[\s.:°º]*"
    r"(\d{1,2}[ ,.']\d{3}|\d{1,6})(?!\d|[a-z]\b)"
)
VOLUME = re.compile(r"\b(?:volume|vol|jahrgang|jahrg|band|argang|ano|annee|tome)[\s.:]*\d+")
VOLUME_WORD = re.compile(
    r"\b(?:volume|vol|jahrgang|jahrg|band|argang|aargang|jaargang|rocnik|ano|anno|annee|tome|year)\b"
)
SUPPLEMENT = re.compile(
    r"supplement|suplemento|beilage|beiblatt|\bbilag|tillegg|tillaeg|bijvoegsel|bijlage|priloha|pro[sf]pe[ck]tus"
)
# A front that announces its supplement is none.
ANNOUNCES = re.compile(r"\b(?:with|inside|includ\w+|see|mit|hierzu|nebst|dazu|heute|avec|con|med|met)\b")
# What follows these, up to a year, is some other date than the issue's: that of a law, a licence or the founding.
OTHER_DATE = re.compile(
    r"founded|established|\bestd?\b\.? ?\d|since|gegrundet|\bseit\b|\bfondee?\b|depuis|fundad|fondat|grun[nd]lagt"
    r"|opgericht|\bact of|\bentered\b|second.?class|post ?office|registered|authori[sz]ed|patented|deadline|next issue"
    r"|\bgesetz|\bverordnung|\berlass|redaktionsschluss|\bloi du|\bdecreto?\b|\bley de|autorizz|tribunale|registrad"
)
# A number is not the where it directly follows the first of these, or directly precedes the second.
BEFORE_OTHER_NUMBER = re.compile(
    r"(?:stra[sf]+e|str\.|gasse|platz|\w\w\wweg|markt|allee|\w\wdamm|straat|gracht|gade|gata?n?|street|avenue|road"
    r"|\b(?:rue|place|quai|calle|plaza|via|piazza|ulice)\b\D{0,25}|\bbox|postfach|postbo[kx]s|tele?(?:f|ph)on[eo]?|\btel"
    r"|phone|fernsprecher|fernruf|anschluss?|konto|account|permit|licen[cs]e|charity|\breg|\w*liste|\ble)[\s.,:-]*$"
)
AFTER_OTHER_NUMBER = re.compile(
    r"[\s.,]*(?:cents?|centimes|cts|pf|pfg|pfennig|rp|ore|rue|calle|(?:[a-z]+ ){1,2}(?:street|st|avenue|road|lane))\b"
)
PAGE_NUMBER = re.compile(r"(?:page|seite|side|pagina|pag|strana|str|p)?[\s.\-–—()]*(\d{1,3})[\s.\-–—()]*")
