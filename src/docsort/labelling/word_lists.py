"""Words that play a special part in a name. The lists are model-written, and none is required."""

# True of many groups and a description of few. They can complete a phrase, but earn it little.
VAGUE = {
    "en": """
        able article ask asked asking believe big biggest bit called certain currently day days
        definitely different feel felt find fine give given gives giving gonna guess guy guys happen
        happened happening help hey important keep keeps kept kind know like likely little lol look
        looked looking looks lot lots made main make makes making mean means need needed needs
        people possible pretty probably put recently right see seeing seen sort stuff sure take
        taken takes taking tell telling thing things think thinking thought time times today told
        took tried try trying two understand use used using want wanted wanting wants way ways
        wondering write writes wrote yeah year years
    """,
    "id": "bikin dua hari ingin jelas membuat mengaku orang pas perlu satu tahu tahun tau tiga",
    "de": "einfach gibt geht heute jahr jahre jahren kommt leute machen mal sagte zeit zwei",
    "es": "año años bien cosa cosas creo dos gente hace hacer hoy necesito quiero tengo vez veces",
    "fr": "an ans besoin bien chose deux dit faire fait faut fois gens veux voudrais",
    "ja": "さまざま 一般 使用 可能 場合 多く 必要 最も 自分",
    "th": "ใช้ ตัว นัก ผู้ เกิด ทำ คน",
    "zh": "使用 可能 地方 成为 时候 称为 觉得 进行 通常 需要",
}
# They finish the word before them, as in "top up".
PARTICLES = {"en": "away back down off out up"}
# Stop words that open or close a phrase when it nearly always has them: "on hold", "log in".
OPENERS = {"en": "as how on too", "id": "terlalu"}
CLOSERS = {"en": "in on"}
# Stop words that start another thought, so that no phrase or negation runs across them.
CLAUSE_WORDS = {
    "de": "aber dass denn ich weil wenn wir",
    "en": "although because but he i if she since that they though we when which while who why",
    "es": "aunque cuando pero porque que",
    "fr": "car je mais nous parce que qui",
    "id": "bahwa jika kalau kami karena ketika namun saya sehingga tapi tetapi",
}

# In other languages a negation stands before its word. Not so "funktioniert nicht" or "届かない".
NEGATION_ON_EITHER_SIDE = frozenset(
    ("af", "br", "da", "de", "fa", "fr", "gu", "hi", "ko", "nl", "no", "sv", "tr", "ur", "yi")
)
NEGATION_AFTER = frozenset(("bn", "ja", "mr", "ne", "ta"))
