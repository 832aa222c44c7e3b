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
_HEADER = "From|Sent|To|Cc|Date|Von|Gesendet|An|De|Envoyé|À|Para|Enviado|Dari|Kepada"

_NAME = r"\p{Lu}\p{Ll}[^\s,:!?]*"
# Names, job titles and phone numbers; a word in lower case is more likely to be the message.
_DETAILS = (
    rf"{_NAME}(?:[ ,:]+(?:{_NAME}|[A-Z]{{1,4}}\.?|[0-9+(|&/–-][0-9().-]*|of|and|at|de))*[ ,]*"
)

_REPLY = r"^(?i:(?:re|fwd?|aw|wg)(?:\[[0-9]+\])?: *)+"
_GREETING = (
    rf"^(?i:{_HELLO})(?:\.? (?:(?i:{_ADDRESSEE})\.?|{_NAME})){{0,4}}"
    r"(?: ?[,:!，！、。]|\.\s| *\r?\n)\s*"
)
_RUN_ON_SIGN_OFF = rf"\s(?:(?i:{_GOODBYE})|Best),\s+{_DETAILS}\s*$"
_DEVICE = rf"{EDGE}(?i:{_SENT_FROM})\.?\s*$"
_SIGNATURE_BLOCK = r"\n-- ?\r?(?:\n[^\n]*){1,8}$"
_LINES = (
    rf"(?m)\n[ \t]*(?:(?:(?i:{_GOODBYE})|Best)[ ,.!]*\r?$"
    rf"(?:\s*\n{_DETAILS}\r?$)?(?:\n{_DETAILS}\r?$)*"
    rf"|[> ]*(?:On|Am|Le|El|Em|Il|Op|Pada|In) [^\n]*[0-9][^\n]* (?:{_WROTE}):"
    rf"|[> ]*(?:\(?(?:[A-Z][^\s]* +){{1,4}})?(?:wrote|writes):\r?$"
    rf"|-{{2,}} ?(?i:original message|forwarded message|ursprüngliche nachricht) ?-{{2,}}\r?$"
    rf"(?:\n(?:{_HEADER}) ?:[^\n]*)*)"
)


def strip_courtesies(texts: pl.Series) -> pl.Series:
    """Remove greetings, sign-offs with the name below, and the headers of quoted mail."""
    texts = unless_emptied(texts, remove(texts, _REPLY))
    return where_short(texts, _strip_set_phrases)


def _strip_set_phrases(texts: pl.Series) -> pl.Series:
    stripped = remove(remove(texts, _SIGNATURE_BLOCK), _DEVICE)
    has_lines = stripped.str.contains("\n", literal=True)
    stripped = where(stripped, has_lines, lambda some: some.str.replace_all(_LINES, "\n"))
    stripped = unless_emptied(texts, remove(stripped, _RUN_ON_SIGN_OFF))
    return unless_emptied(stripped, remove(stripped, _GREETING))
