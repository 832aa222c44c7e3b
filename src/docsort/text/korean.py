"""Korean writes a noun and its particles as one word: 배송이, 배송을 and 배송은 are all 배송.

The analysers that know every word take hundreds of megabytes, so this goes by endings alone.
Saved models depend on these rules: changing them needs a new version of the text settings.
"""

import re

_FIRST_SYLLABLE, _FINALS = 0xAC00, 28
_RIEUL = 8  # The final ㄹ, which takes 로 as a vowel does.
_VERB_FINALS = (5, 6, 15, 20, 27)  # ㄵ ㄶ ㅀ ㅆ ㅎ end no noun.

_AFTER_CONSONANT = "이 은 을 과 으로 으로서 으로써 이나 이랑 이요 이에요 이라 이라고 이라는 이며"
_AFTER_VOWEL = "가 는 를 와 로 로서 로써 랑 예요 라고 라는"
_AFTER_EITHER = """
    의 에 에서 에게 한테 께서 도 만 까지 부터 보다 처럼 마다 조차 밖에 들 입니다 입니까 이다 인데
    인가요 이었다 였다 이었습니다 였습니다 이네요
"""
# Light verbs, which make a verb of a noun: 환불해주세요 is 환불, "refund", and "please do".
_LIGHT_VERBS = """
    하다 한다 하는 하고 하여 하며 하면 하지 하지만 하게 하기 하려고 하려면 하는데 한데 하나요
    하세요 하겠습니다 합니다 해서 해요 해도 해야 해줘 해줘요 해주세요 했다 했고 했던 했어요 했는데
    했지만 했네요 했습니다 했으며 한 할 할까요 함 되다 된다 되는 되고 되어 되면 되지 되나요 되었다
    되었습니다 되었는데 됩니다 돼 돼요 됐다 됐어요 됐는데 됐습니다 된 될 됨 드립니다 드려요
    해 하네요
"""
ENDINGS = frozenset(f"{_AFTER_CONSONANT} {_AFTER_VOWEL} {_AFTER_EITHER} {_LIGHT_VERBS}".split())
_CONSONANT_ENDINGS, _VOWEL_ENDINGS = set(_AFTER_CONSONANT.split()), set(_AFTER_VOWEL.split())
_LONGEST_ENDING = max(map(len, ENDINGS))
# Only these follow a noun of one syllable. The others end too many of two: 휴가, 속도, 회의.
_AFTER_ONE_SYLLABLE = frozenset("이 은 을 는 를 에 에서 에게 으로 까지 부터 처럼 입니다".split())  # noqa: SIM905
# Words, and last parts of compounds, that only look as if they had an ending.
_WHOLE = re.compile(
    """(?:
    없이|같이|많이|높이|깊이|길이|종이|놀이|걸이|잡이|린이|양이|숭이|랑이|팡이|볶이|팽이|
    같은|작은|높은|낮은|늦은|적은|넓은|짧은|밝은|받은|가을|
    문가|평가|휴가|추가|국가|작가|참가|증가|허가|술가|치가|설가|
    족도|속도|온도|습도|강도|정도|제도|지도|태도|용도|한도|각도|밀도|빈도|철도|반도|인도|상도|
    확도|뢰도|난이도|주의|회의|문의|강의|동의|합의|논의|정의|협의|건의|도로|경로|통로|크로|
    결과|효과|성과|학과|통과|초과|불만|미만|제한|기한|권한|북한|역할|분할|포함|결함|편함|
    피해|손해|이해|방해|오해|재해|핸들|캔들|샌들|번들|사랑|자랑|토랑|캐나다
    )$""",
    re.VERBOSE,
)
_LONGEST_WHOLE = 3
_NEGATED = re.compile("안[되돼됩됨됐된와옵왔오좋]|못[하해했합받]")
_VERB_ENDING = re.compile(
    "(?<=.)[았었겠]?(?:습니다|습니까|[어아]요|[어아]서|네요|나요|는데|은데|지만|는다|으면|으며)$"
    "|(?<=.)[았었][다고던음]$"
)


def korean_words(word: str) -> list[str]:
    """A written word cut into its noun and each of its endings."""
    if _NEGATED.match(word):
        return [word[0], word[1:]]
    endings, stop = [], len(word)
    while ending := _last_ending(word, stop):
        endings.append(ending)
        stop -= len(ending)
    return [word[:stop], *reversed(endings)]


def _last_ending(word: str, stop: int) -> str:
    if stop <= _LONGEST_ENDING and word[:stop] in ENDINGS:
        return ""
    for start in range(max(1, stop - _LONGEST_ENDING), stop):
        ending = word[start:stop]
        if ending not in ENDINGS:
            continue
        final = (ord(word[start - 1]) - _FIRST_SYLLABLE) % _FINALS
        if ending in _CONSONANT_ENDINGS and not final:
            continue
        if ending in _VOWEL_ENDINGS and final and not (final == _RIEUL and ending[0] == "로"):
            continue
        if final in _VERB_FINALS or (start == 1 and ending not in _AFTER_ONE_SYLLABLE):
            continue
        return "" if _WHOLE.search(word, max(0, stop - _LONGEST_WHOLE), stop) else ending
    return ""


def korean_stems(words: list[str]) -> list[str]:
    """Verbs and adjectives without their tense and politeness: 늦어요 and 늦었습니다 are 늦."""
    return [_VERB_ENDING.sub("", word) for word in words]
