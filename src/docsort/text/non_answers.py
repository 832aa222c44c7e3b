"""Recognise whole texts that say nothing, such as "N/A", "no comment" and "don't know"."""

from functools import cache
from unicodedata import normalize

import numpy as np

from docsort.text.series import as_series, where

_LONGEST = 200  # Bytes.
_MARK = r"[\s\p{P}<>=~|^]"
_GAP = rf" ?[{_MARK}--[ ]]{_MARK}*|  {_MARK}*"  # A lone space needs no replacing.

# Patterns for text in lower case, without accents or apostrophes, and with one space between words.
_ISSUE = (
    "(?:idea|clue|comm?ents?|opinions?|answers?|response|preferences?|thoughts?|suggestions?"
    "|guess|remarks?|feedback)"
)
_ADVERB = "(?:(?:really|just|honestly|even|quite|too) )?"
_DONT = f"{_ADVERB}(?:dont|do ?not|doesnt|does not|didnt|did not) {_ADVERB}"
_CANT = f"{_ADVERB}(?:cant|can ?not|couldnt|could not) {_ADVERB}"
_WHO = "(?:i ?|we |he |she |r )?"  # Interviewers write "R" for the respondent.
_ANY = "(?:any|one|none|anything|any ?others?|(?:another|a second)(?: one)?)"
_PHRASES = {
    "en": (
        "0|n ?a|dk|idk|dunno|rf|nil|null|nan|none|no|nope|nah|nothing|unsure|unknown"
        "|skipped|not applicable|does not apply|doesnt apply|not really|no thanks?(?: you)?"
        f"|(?:i |i?m |i am )?not {_ADVERB}(?:sure|certain)|no more|no others?"
        f"|(?:i )?(?:(?:have|has|got) )?no "
        f"(?:(?:real|good|further|other|more|particular|specific) )?{_ISSUE}"
        f"|{_WHO}{_DONT}(?:know|remember|recall)(?: (?:of )?{_ANY}| what to (?:say|put))?"
        f"|{_WHO}{_DONT}have (?:{_ANY}|(?:an?|any) {_ISSUE})"
        f"|{_WHO}{_CANT}(?:say|answer(?: that)?|recall|remember"
        f"|think(?: of (?:{_ANY}|it))?)"
        f"|(?:i )?(?:havent|have not|never) {_ADVERB}thought about (?:it|that)"
        f"|there (?:is|are) (?:not {_ANY}|none|nothing)|there (?:isnt|arent) {_ANY}"
        "|theres (?:none|nothing)|(?:i have )?nothing (?:more |else )?to (?:add|say|report)"
        "|nothing (?:else|more|much|specific|special|in particular|comes to mind)"
        "|(?:none|nothing|not) that i (?:can think|know) of"
        "|(?:thats|that is) (?:about )?(?:all|it)|anything else"
        "|(?:i )?(?:would |id )?(?:prefer|rather) not(?: to)? (?:say|answer)"
        "|(?:refused?|declined?) to (?:answer|say)|no (?:particular|specific) (?:issue|reason)"
        "|(?:same as|see|as) (?:above|before|previous)(?: answer)?"
    ),
    "de": (
        "nein|nichts|nix|keine?|keins|k ?a|keine (?:ahnung|angaben?|meinung|antwort|anmerkungen)"
        "|kein kommentar|(?:ich )?wei(?:ß|ss) (?:ich |es )?nicht|entfallt"
    ),
    "es": (
        "nada(?: mas| que (?:anadir|agregar|decir))?|ningun[oa]?|(?:pues )?no (?:lo )?se|ni idea"
        "|no sabe|no contesta|no responde|ns ?nc|no aplica|sin (?:comentarios?|opinion)"
        "|ningun comentario|no tengo (?:idea|comentarios?)"
    ),
    "fr": (
        "non|rien(?: a (?:dire|signaler|ajouter))?|aucune?(?: idee| avis| commentaire)?|r ?a ?s|nsp"
        "|neant|(?:je )?(?:ne )?sai[st] pas|sans (?:avis|objet|opinion|commentaires?)"
        "|pas (?:de commentaires?|davis|didee)"
    ),
    "id": (
        "(?:saya )?(?:tidak|tdk|tak|gak|ga|gk|nggak|ngga|enggak|belum|kurang) ?(?:tahu|tau)"
        "|(?:tidak|tdk|gak|ga|gk|nggak|enggak) ?ada(?: komentar| saran| pendapat)?|tidak"
        "|belum ada|entah(?:lah)?|nihil|tiada"
    ),
    "it": "niente|nulla|nessun[oa]?|non (?:lo )?so|non saprei|nessun commento|boh",
    "nl": "nee|niets|niks|geen(?: idee| mening| commentaar)?|n ?v ?t"
    "|(?:ik )?weet (?:ik |het )?niet",
    "pl": "nie|nic|brak(?: uwag| zdania)?|nie wiem|nie dotyczy|bez komentarza",
    "pt": "nao|nenhuma?|(?:eu )?nao sei|nao se aplica|sem (?:comentarios?|opiniao)|nada a declarar",
    "sv": "nej|inget|ingenting|vet (?:inte|ej)|ingen (?:aning|kommentar)",
    "tr": "yok|hayır|hicbiri|bilmiyorum|(?:fikrim|yorum) yok",
    "vi": "khong(?: co(?: y kien)?| biet| y kien)?",
    "ru": "нет|ничего|(?:я )?не знаю|без комментариев|нет комментариев|затрудняюсь(?: ответить)?",
    "uk": "ні|нічого|немає|без коментарів",
    "ar": "لا(?: اعرف| اعلم| ادري| شيء| يوجد| تعليق)?",
    "hi": "नहीं|(?:पता|कुछ|कोई टिप्पणी) नहीं",
    "th": "ไม่(?:มี(?:ความคิดเห็น)?|ทราบ|รู้|แน่ใจ)(?:ครับ|ค่ะ)?",
    "zh": "[无無]|[暂暫][无無]|[没沒]有?|我?不(?:知道|清楚)"
    "|(?:[无無]|[没沒]有?)意[见見]|无可奉告|不适用",
    "ja": "(?:特に|とくに)?(?:なし|無し|ない(?:です)?|ありません)"
    "|(?:わ|分)か(?:らない|りません)|ノーコメント",
    "ko": "(?:딱히 |의견 ?)?없(?:음|다|어요|습니다)|모름"
    "|(?:잘 )?모르겠(?:다|어요|습니다)|해당 ?없음",
}
# These may stand beside a phrase, and say nothing more.
_FILLERS = (
    "um+|uh+|hm+|oh|well|sorry|really|honestly|still|at all|right now|for now|at (?:this time|the"
    " moment)|i guess|ao"
)


def is_non_answer(texts: list[str]) -> np.ndarray:
    """True for each text that is blank, only marks, or made wholly of phrases that say nothing."""
    series = as_series([text.strip() for text in texts])
    rows = np.flatnonzero((series.str.len_bytes() <= _LONGEST).to_numpy())
    short = series.gather(rows)
    is_wide = short.str.len_bytes() > short.str.len_chars()
    plain = (
        where(short, is_wide, lambda some: some.str.normalize("NFKD"))
        .str.to_lowercase()
        .str.replace_all("['’`\u0300-\u036f\u0653-\u0655]", "")
        .str.replace_all(_GAP, " ")
        .str.strip_chars()
    )
    found = np.zeros(len(texts), bool)
    found[rows] = (plain + " ").str.contains(_pattern()).to_numpy()
    return found


@cache
def _pattern() -> str:
    phrases = normalize("NFKD", "|".join(_PHRASES.values()))
    return f"^(?:x* |(?:(?:{_FILLERS}) )*(?:{phrases}) (?:(?:{phrases}|{_FILLERS}) )*)$"
