"""Writes the font with which the report's charts measure full-width characters. Each is the same square.

It needs fontTools: pip install fonttools
"""

import unicodedata
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable

FONT = Path(__file__).parents[1] / "analytics/charts/fonts/full_width.ttf"
EM = 1000
_MANY_TO_ONE = 13  # The format of a character map in which a range shares one glyph.


def main() -> None:
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 800), (EM, 800), (EM, 0)):
        pen.lineTo(corner)
    pen.closePath()
    glyphs = dict.fromkeys((".notdef", "square"), pen.glyph())

    font = FontBuilder(EM)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({})
    table = CmapSubtable.newSubtable(_MANY_TO_ONE)
    table.platformID, table.platEncID, table.language = 3, 10, 0  # All of Unicode.
    table.cmap = {code: "square" for code in range(0x40000) if unicodedata.east_asian_width(chr(code)) in ("W", "F")}
    font.font["cmap"].tables = [table]
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (EM, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Full Width", "styleName": "Regular", "psName": "FullWidth"})
    font.setupOS2()
    font.setupPost()
    font.save(FONT)


if __name__ == "__main__":
    main()
