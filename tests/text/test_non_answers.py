import pytest

from docsort.text.non_answers import is_non_answer

NON_ANSWERS = """
N/A|0|n.a.|NA|No comment.|no comments|dk|<DK>|none|Not sure|Nope|there is not one|-|???|...|xxx
don't know//no|I don’t really know|i donot know|can't think of any|nothing at all|Nothing to add!
um, no idea, sorry|prefer not to say|same as above|ＮＯＮＥ|keine Ahnung|Weiß nicht|k.A.|no sé|NS/NC
je ne sais pas|R.A.S|não sei|non lo so|n.v.t.|tidak ada|gak tau|nie wiem|bilmiyorum|Không biết
Не знаю|لا أعرف|पता नहीं|ไม่มีค่ะ|没有|不知道。|特になし|わかりません|없음|잘 모르겠습니다
"""
ANSWERS = """
no wifi|nothing works|not working|no jobs|none of the links work|not sure the price is fair|yes
I don't know my password|don't know//taxes|no refund|No. 5|5|C#|👍|really|well|sorry|Nokia|nano
kein Netz|no funciona|rien ne marche|tidak ada sinyal|нет связи|没有网络|電波なし|배송 없음
"""


def cases(table):
    return table.strip().replace("\n", "|").split("|")


@pytest.mark.parametrize("text", [*cases(NON_ANSWERS), "", " \n", " none\n"])
def test_a_text_that_says_nothing_is_a_non_answer(text):
    assert is_non_answer([text]).tolist() == [True]


@pytest.mark.parametrize("text", cases(ANSWERS))
def test_a_short_real_answer_is_not(text):
    assert is_non_answer([text]).tolist() == [False]


def test_each_text_gets_its_own_verdict():
    texts = ["the price " * 100, "n/a", "broken \ud83d", "dk"]
    assert is_non_answer(texts).tolist() == [False, True, False, True]
    assert is_non_answer([]).shape == (0,)
