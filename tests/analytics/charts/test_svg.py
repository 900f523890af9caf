import re

from llm_triage.analytics.charts import parts
from llm_triage.analytics.charts.svg import to_svg
from llm_triage.core.language import reading_in


def test_a_japanese_chart_tells_a_screen_reader_no_english():
    with reading_in("ja"):
        bars = parts.layer("bar", x=parts.measured("size", "件数"), color=parts.nominal("name"))
        chart = parts.chart([{"name": "旧版", "size": 3}], [bars], tooltip={"name": "名前", "size": "件数"}, height=50)
    assert re.findall('aria-label="([^"]*)"', to_svg(chart, 300)) == ["名前：旧版／件数：3"]
