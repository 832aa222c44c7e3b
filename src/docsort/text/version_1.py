"""The stop lists of model format 1, whose files did not hold them. Nothing here may change."""

from typing import Any

from docsort.files.store import from_version_1
from docsort.text.characters import KATAKANA, LETTER, kind_of
from docsort.text.folding import fold
from docsort.text.settings import TextSettings
from docsort.text.tokenizer import tokenize

_OWN_LISTS = {
    "en": """
        a about above across actually after again against ago all almost along already also
        although always am among an and another any anybody anyone anything anyway are aren around
        as at be became because become been before behind being below besides between beyond both
        but by came can cannot come comes could couldn d did didn do does doesn doing don done
        during each eg either else enough etc even ever every everybody everyone everything few
        for from further get gets getting go goes going gone got had hadn has hasn have haven
        having he hello hence her here hers herself hi him himself his how however i ie if im in
        indeed instead into is isn it its itself ive just least less let ll m many may maybe me
        might mine more moreover most mostly mr mrs much must my myself neither nobody none nor
        nothing now of often oh ok okay on once one ones only onto or other others otherwise ought
        our ours ourselves over own per perhaps please quite rather re really s said same say
        saying says seem seemed seems several shall she should shouldn since so some somebody
        someone something sometimes somewhat soon still such t than thank thanks that the their
        theirs them themselves then there therefore these they this those though through
        throughout thus to too toward towards under unless until upon us ve very via was wasn we
        well went were weren what whatever when whenever where whereas whether which while who
        whoever whom whose why will with within without would wouldn yes yet you your yours
        yourself yourselves
    """,
    "id": """
        ada adalah adanya adapun agak agar aja akan akhirnya aku amat anda antar antara apa
        apabila apakah apalagi atas atau ataupun bagaimana bagi bahkan bahwa banget banyak
        beberapa begini begitu beliau berapa berbagai berikut bersama beserta bgt biar bila bisa
        boleh buat cukup cuma dahulu dalam dan dapat dari daripada deh demi demikian dengan dg dgn
        di dia dialah diri dirinya dll dong dr dulu gimana gitu gue hal halo hampir hanya harus
        hendak hingga ia ialah ini inilah itu itulah jadi jika jikalau juga justru kah kalau
        kalian kalo kami kamu kan kapan karena kata katanya ke kecuali kemudian kenapa kepada
        ketika kini kita kok krn ku lagi lah lain lainnya lalu lebih maka makin malah mana masih
        masing mau maupun melainkan melakukan melalui memang memiliki mengapa mengatakan mengenai
        menjadi menurut menurutnya mereka merupakan meski meskipun misalnya mohon mu mungkin nah
        namun nanti nih nya oleh pada padahal paling para pernah pula pun saat saja salah sama
        sambil sampai sana sang sangat saya sdh seakan sebab sebagai sebagaimana sebagian
        sebanyak sebelum sebelumnya sebenarnya sebuah secara sedang sedangkan sehingga sejak
        sejumlah sekali sekaligus sekarang sekitar selain selalu selama seluruh semakin sementara
        sempat semua sendiri seolah seorang seperti sering serta sesuatu sesudah setelah setiap si
        siapa sih sini situ suatu sudah supaya sy tadi tanpa tapi telah tentang tentu terhadap
        terlalu termasuk ternyata tersebut terus tetap tetapi tiap toh tolong tuh tutur tuturnya
        ucap ucapnya udah ujar ujarnya untuk utk walau walaupun ya yaitu yakni yang yg
    """,
    # Snowball languages that stopwordsiso lacks.
    "ne": "र छ छन् हो थियो यो त्यो यी ती को का की मा ले लाई बाट पनि तर वा कि म हामी उनी ऊ भने लागि एक",
    "sr": """
        и у на је се да за од са су о а из по као али или што који која које би ће то та тај ово
        сам смо био била до код ја ти он она ми ви они
        i u na je se da za od sa su o a iz po kao ali ili što koji koja koje bi će to ta taj ovo
        sam smo bio bila do kod ja ti on ona mi vi oni
    """,
    "ta": """
        ஒரு மற்றும் இந்த அந்த இது அது என்று என என்ற அல்லது ஆனால் நான் நாம் அவர் அவர்கள் மேலும்
        உள்ள போது
    """,
    "yi": """
        און דער די דאָס דעם אַ אַן אין פֿון צו מיט אויף איז
        זענען איך דו ער זי עס מיר איר זיי אַז אָבער אָדער
    """,
}
# Verb endings, as the tokenizer's pairs.
_JAPANESE_ENDINGS = (
    "まし した ます です でし ませ せん てい いま いる ある あり りま され れて して しま とい"
)


@from_version_1("text-settings")
def _with_its_stop_list(**fields: Any) -> TextSettings:
    import stopwordsiso

    language = fields["language"] if fields["stop_words"] else None
    listed = _OWN_LISTS.get(language or "", "").split() or [*stopwordsiso.stopwords(language or "")]
    listed += _JAPANESE_ENDINGS.split() if language == "ja" else []
    # A listed word in a script without spaces is met as its pairs.
    unspaced = [word for word in listed if word and kind_of(word[0]) not in (LETTER, KATAKANA)]
    words = fold([*listed, *tokenize(unspaced, version=1).forms], language)
    return TextSettings(**fields, stop_list=tuple(sorted(set(words))), version=1)
