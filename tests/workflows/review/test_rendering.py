import pytest

from llm_triage.workflows.review.rendering import rendered


def elements(tree):
    for node in tree:
        if not isinstance(node, str):
            yield node
            yield from elements(node[2])


def text(tree):
    return "".join(node if isinstance(node, str) else text(node[2]) for node in tree)


@pytest.mark.parametrize(
    "written",
    [
        "![a](http://localhost/a.png) [b](javascript:c) <http://localhost/d>",
        '<img src="a" onerror="b"><script>c</script>',
        "[a]: http://localhost/a",
        "It costs $5, or $6 with tax.",
    ],
)
def test_links_images_html_and_prices_stay_as_written(written):
    assert rendered(written) == [("p", {}, [written])]


@pytest.mark.parametrize(
    ("written", "display"),
    [(r"$\pi^2$", "inline"), (r"\( \pi^2 \)", "inline"), (r"$$\pi^2$$", "block"), ("\\[\n\\pi^2\n\\]", "block")],
)
def test_a_formula_becomes_mathml(written, display):
    tree = rendered(f"So:\n{written} holds.")
    assert [attributes for tag, attributes, _ in elements(tree) if tag == "math"] == [{"display": display}]
    assert text(tree) == "So:π2 holds."


def test_a_formula_has_no_link_or_style():
    tree = rendered(r"$\href{http://localhost/a}{b} \style{background:url(c)}{d} \color{white}{e}$")
    assert {name for _, attributes, _ in elements(tree) for name in attributes} == {"display"}


@pytest.mark.parametrize("latex", ["x^", r"\left( x", r"\def\a{\a\a}\a"])
def test_a_formula_that_cannot_be_read_is_shown_as_code(latex):
    assert rendered(f"${latex}$") == [("p", {}, [("code", {}, [latex])])]


def test_a_list_keeps_its_numbers():
    assert rendered("3. a") == [("ol", {"start": 3}, [("li", {}, ["a"])])]
