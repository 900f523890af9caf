from llm_triage.core.images import as_image

PNG = "iVBORw0KGgoAAAAN"


def test_an_image_is_the_same_however_its_block_holds_it():
    url = f"data:image/png;base64,{PNG}"
    blocks = [url, PNG, {"data": PNG}, {"data": url}, {"image_url": {"url": url}}]
    assert {as_image(block).data for block in blocks} == {url}
