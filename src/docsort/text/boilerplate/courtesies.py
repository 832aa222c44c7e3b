"""The set phrases of letters, which are known even when only one text has them."""

import polars as pl

from docsort.text.series import EDGE, remove, unless_emptied, where, where_short

_HELLO = (
    "hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening|day)|to whom it may concern"
    "|hallo|guten (?:tag|morgen|abend)|sehr geehrter?|bonjour|bonsoir|hola|estimad[oa]s?"
    "|buen[oa]s (?:d[ií]as|tardes|noches)|olá|prezad[oa]s?|bom dia|boa (?:tarde|noite)|ciao"
    "|buongiorno|gentile|geachte|halo|hai|yth|selamat (?:pagi|siang|sore|malam)|merhaba"
    "|dzień dobry|здравствуйте|добрый (?:день|вечер)|привет|您好|你好|こんにちは|안녕하세요|مرحبا"
)
_ADDRESSEE = (
    "all|there|team|everyone|guys|folks|support|customer|service|sirs?|madam|or|and|mr|mrs|ms|dr"
    "|zusammen|damen|und|herren|à|tous|a|todos|equipo|admin|kak|min|bapak|ibu"
)
_GOODBYE = (
    "(?:(?:with )?(?:best|kind|kindest|warm|warmest) |thanks (?:and|&) )?regards|best wishes"
    "|all the best|(?:yours )?sincerely|yours (?:truly|faithfully)|cheers"
    "|(?:many )?thanks(?: again| in advance)?|thank you"
    "|mit freundlichen grüßen|(?:viele|beste|liebe|freundliche) grüße|mfg|(?:bien )?cordialement"
    "|(?:un )?saludos?(?: cordiales)?|atentamente|atenciosamente|cumprimentos|cordiali saluti"
    "|met vriendelijke groet(?:en)?|terima kasih|hormat (?:saya|kami)|salam(?: hormat)?"
    "|saygılarımla|pozdrawiam|с уважением"
)
_SENT_FROM = (
    "(?:sent from (?:my|mail for|yahoo mail|outlook)|get outlook for|envoyé de mon"
    "|enviado (?:desde mi|do meu)|inviato da|dikirim dari)"
    "(?: (?:iphone|ipad|ios|android|samsung|galaxy|blackberry|windows|mobile|phone|smartphone"
    "|device|for|on|saya))+|von meinem (?:iphone|ipad|smartphone) gesendet"
)
_WROTE = "wrote|writes|schrieb[^\n:]*|a écrit ?|escribió|escreveu|ha scritto|schreef[^\n:]*|menulis"
_FROM = "From|Von|De|Da|Van|Från|Dari"
_HEADER = (
    f"{_FROM}|Sent|To|Cc|CC|Date|Reply-To|Gesendet|Datum|An|Envoyé|À|Para|Enviado(?: el| em)?"
    "|Enviada em|Fecha|Data|Inviato|A|Verzonden|Aan|Skickat|Till|Dikirim|Tanggal|Kepada"
)
_SUBJECT = "Subject|Betreff|Objet|Asunto|Assunto|Oggetto|Onderwerp|Ämne|Subjek"
_LONGEST_LETTER = 6_000  # Bytes. Disclaimers and quoted mail make even a short message this long.

_NAME = r"\p{Lu}\p{Ll}[^\s,:!?]*"
# Names, job titles and phone numbers; a word in lower case is more likely to be the message.
_DETAILS = (
    rf"{_NAME}(?:[ ,:]+(?:{_NAME}|[A-Z]{{1,4}}\.?|[0-9+(|&/–-][0-9().-]*|of|and|at|de))*[ ,]*"
)

# What mail programs, gateways and help desks put before a subject.
_PREFIXES = (
    r"(?i:(?:re|fwd?|aw|wg|sv|rv|tr|antw)(?:\[[0-9]+\])?: *|\[ext(?:ern(?:al|e|o)?)?\]:? *"
    r"|\[(?:(?:ticket|case|request|ref)[ :#]*|#)[a-z-]*[0-9][0-9a-z-]*\]:? *)"
)
_REPLY = rf"^{_PREFIXES}+"
_RULE = r"(?:[_-]{5,}|-{2,} ?[\p{L} ]{5,30} ?-{2,}|Begin forwarded message:)"
# A form may have From, To and Date too, so it is the subject that shows this to be mail.
_QUOTED_HEADER = (
    rf"\n(?:[> ]*{_RULE}\s*\n)?[> *]*(?:{_FROM}) ?:[^\n]*(?:\n[> *]*(?:{_HEADER}) ?:[^\n]*)+"
    rf"(?:\n[> *]*(?:{_SUBJECT}) ?:[ *]*{_PREFIXES}*)"
)
# The address in it may have pushed its last word onto another line.
_ATTRIBUTION = rf"[> ]*(?:On|Am|Le|El|Em|Il|Op|Pada|In) [^\n]*[0-9][^\n]*(?: |\n[> ]*)(?:{_WROTE}):"
_PHONE = r"(?:[TMFP]|(?i:tel|phone|mobile|mob|cell|fax))[.:]+ *[+(0-9][0-9 ()./-]{6,}"
_COPYRIGHT = (
    r"([.!?)\]\n]) *(?:(?:Crown )?Copyright:? ?)?(?:©|\([Cc]\)) ?(?:The Author\S* )?"
    r"(?:19|20)[0-9]{2}(?:[,.]| by | \p{Lu})[^\n]{0,200}$"
)
_SALUTE = rf"(?i:{_HELLO})(?:\.? (?:(?i:{_ADDRESSEE})\.?|{_NAME})){{0,4}}"
_GREETING = rf"^{_SALUTE}(?: ?[,:!，！、。]|\.\s| *\r?\n)\s*"
_FAREWELL = rf"(?:(?i:{_GOODBYE})|Best)"
_RUN_ON_SIGN_OFF = rf"\s{_FAREWELL},\s+{_DETAILS}\s*$"
_DEVICE = rf"{EDGE}(?i:{_SENT_FROM})\.?\s*$"
_SIGNATURE_BLOCK = r"\n-- ?\r?(?:\n[^\n]*){1,8}$"
# One pass each: together they have more states than the engine keeps, and take four times as long.
_LINES = (
    rf"[> ]*(?:{_FAREWELL}|--)[ ,.!]*\r?$(?:\s*\n[> ]*{_DETAILS}\r?$)?(?:\n[> ]*{_DETAILS}\r?$)*",
    _ATTRIBUTION,
    rf"(?:{_SALUTE} ?,|(?i:{_HELLO}|{_SENT_FROM})[!.]?|{_PHONE}) *\r?$",
    r"[> ]*(?:\(?(?:[A-Z][^\s]* +){1,4})?(?:wrote|writes):\r?$",
    r"-{2,} ?(?i:original message|forwarded message|ursprüngliche nachricht) ?-{2,}\r?$"
    rf"(?:\n(?:{_HEADER}) ?:[^\n]*)*",
)


def strip_courtesies(texts: pl.Series) -> pl.Series:
    """Remove greetings, sign-offs with the name below, and the headers of quoted mail."""
    texts = unless_emptied(texts, remove(texts, _REPLY))
    has_lines = texts.str.contains("\n", literal=True)
    texts = where(texts, has_lines, _strip_lines)
    return where_short(texts, _strip_set_phrases)


def strip_copyright(texts: pl.Series) -> pl.Series:
    """Remove the publisher's notice that closes an abstract."""
    has_sign = texts.str.contains(r"©|\([Cc]\) ?[12T]")
    return where(texts, has_sign, lambda some: some.str.replace(_COPYRIGHT, "${1}"))


def _strip_lines(texts: pl.Series) -> pl.Series:
    has_header = texts.str.contains(f"(?:{_SUBJECT}) ?:")
    stripped = where(texts, has_header, lambda some: some.str.replace_all(_QUOTED_HEADER, "\n"))
    # In a long text, what follows two dashes may be a whole section.
    stripped = where_short(stripped, lambda some: remove(some, _SIGNATURE_BLOCK))
    is_letter = stripped.str.len_bytes() <= _LONGEST_LETTER
    stripped = where(stripped, is_letter, _strip_letter_lines)
    return unless_emptied(texts, stripped)


def _strip_letter_lines(texts: pl.Series) -> pl.Series:
    for line in _LINES:
        texts = texts.str.replace_all(rf"(?m)\n[ \t]*{line}", "\n")
    return texts


def _strip_set_phrases(texts: pl.Series) -> pl.Series:
    stripped = remove(remove(texts, _DEVICE), _RUN_ON_SIGN_OFF, rf"{_FAREWELL},\s")
    stripped = unless_emptied(texts, stripped)
    return unless_emptied(stripped, remove(stripped, _GREETING))
