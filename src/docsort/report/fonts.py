"""Installed fonts that between them can draw a text, whatever its scripts."""

from matplotlib import font_manager

_OWN = "DejaVu Sans"  # It comes with Matplotlib.


def fonts_for(text: str) -> tuple[list[str], str]:
    """Font families in order of preference, and the characters that none of them has."""
    missing = {character for character in text if character.isprintable()}
    missing -= _drawn_by(font_manager.findfont(_OWN), missing)
    families = [_OWN]
    upright = {
        font.name: font.fname
        for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.fname)
        if font.style == "normal" and font.weight in (400, "normal", "regular")
        if not font.name.startswith(("Last Resort", "LastResort", "."))  # These draw only boxes.
    }
    for name in sorted(upright, key=lambda name: ("Sans" not in name, len(name), name)):
        if not missing:
            break
        if drawn := _drawn_by(upright[name], missing):
            families.append(name)
            missing -= drawn
    return families, "".join(sorted(missing))


def _drawn_by(path: str, characters: set[str]) -> set[str]:
    try:
        font = font_manager.get_font(path)
    except (OSError, RuntimeError):  # Removed since Matplotlib listed it, or made of bitmaps.
        return set()
    return {character for character in characters if font.get_char_index(ord(character))}
