import pytest


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("id", "berantas memberantas pemberantasan diberantas"),
        ("id", "tolak ditolak menolak penolakan"),
        ("id", "kirim mengirim pengirimannya dikirimkan terkirim"),
        ("id", "ukur mengukur pengukuran"),
        ("id", "kunjung mengunjungi pengunjung"),
        ("id", "pakai memakai pemakaian dipakai"),
        ("id", "baik memperbaiki diperbaiki perbaikan"),
        ("id", "sewa menyewakan penyewa"),
        ("id", "kerja bekerja pekerjaan"),
        ("id", "beri diberikan memberikan pemberian"),
        ("id", "beli membeli pembelian"),
        ("id", "pesan memesan pesanan pemesanan"),
        ("id", "cek mengecek pengecekan"),
        ("ko", "배송 배송이 배송을 배송은 배송도 배송에서는"),
        ("ko", "늦어요 늦었습니다 늦네요"),
        ("ja", "遅い 遅かった"),
        ("en", "not don't doesn’t cannot isnt"),
    ],
)
def test_forms_of_one_word_meet(language, forms, terms):
    assert len({tuple(terms(form, language)) for form in forms.split()}) == 1


def test_indonesian_roots_that_look_derived_stay_whole(terms):
    assert terms("berita bali dinding sekolah", "id") == ["berita", "bali", "dinding", "sekolah"]


def test_each_script_of_a_mixed_corpus_gets_its_stemmer(terms):
    found = terms("cards карты карта", "en", other_languages=("de", "ru"))
    assert found == ["card", "карт", "карт"]
