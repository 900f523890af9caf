"""Markdown and LaTeX as a tree of plain elements, none of which can fetch or run anything."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from html import unescape
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.tree import SyntaxTreeNode

Tree = list[Any]  # Each item is a text, or a tuple of a tag, its attributes and its own Tree.

_LONGEST_TEXT, _LONGEST_FORMULA = 100_000, 4000
_BRACKETED = re.compile(rf"\\\((.{{1,{_LONGEST_FORMULA}}}?)\\\)|\\\[(.{{1,{_LONGEST_FORMULA}}}?)\\\]", re.DOTALL)
# A macro may expand without end.
_DEFINES_A_MACRO = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)")
# Only those that change a formula's shape. Colours and sizes could hide text, or cover the page.
_MATH_ATTRIBUTES = frozenset(
    {"accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness", "mathvariant"}
    | {"movablelimits", "notation", "stretchy"}
)


def rendered(text: str) -> Tree | None:
    """None for a text that is too long. HTML, links and images stay as they were written.

    >>> rendered("**Hi** <b>")
    [('p', {}, [('strong', {}, ['Hi']), ' <b>'])]
    """
    from markdown_it.tree import SyntaxTreeNode

    if len(text) > _LONGEST_TEXT:
        return None
    try:
        return _children(SyntaxTreeNode(_parser().parse(text)))
    except RecursionError:
        return None


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
    # Without these limits, the text between two prices would be a formula.
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    parser.inline.ruler.before("escape", "bracketed_math", _bracketed_math)
    return parser


def _bracketed_math(state: "StateInline", silent: bool) -> bool:
    """LaTeX's own brackets. Models write them inside paragraphs too, where the texmath plug-in does not look."""
    if not (found := _BRACKETED.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("math_inline" if found[1] else "math_inline_double", "math", 0).content = found[1] or found[2]
    state.pos = found.end()
    return True


def _children(parent: "SyntaxTreeNode") -> Tree:
    return [item for node in parent.children for item in _items(node) if item]


def _items(node: "SyntaxTreeNode") -> Iterator[Any]:
    if node.type.startswith("math"):
        yield _formula(node.content, "inline" if node.type == "math_inline" else "block")
    elif node.type in ("fence", "code_block", "code_inline"):
        yield "code" if node.type == "code_inline" else "pre", {}, [node.content]
    elif node.type == "inline" or node.hidden:
        yield from _children(node)
    elif node.tag:
        yield node.tag, {"start": node.attrs["start"]} if "start" in node.attrs else {}, _children(node)
    else:
        yield node.content


def _formula(latex: str, display: str) -> tuple[str, dict[str, str], Tree]:
    """As MathML, or as code if it cannot be read."""
    from latex2mathml.converter import convert_to_element

    if len(latex) <= _LONGEST_FORMULA and not _DEFINES_A_MACRO.search(latex):
        with suppress(Exception):  # The library's errors have no class in common.
            return _math(convert_to_element(latex, display=display))
    return "code", {}, [latex]


def _math(element: Element) -> tuple[str, dict[str, str], Tree]:
    attributes = {name: value for name, value in element.attrib.items() if name in _MATH_ATTRIBUTES}
    text = [unescape(element.text)] if element.text else []
    return element.tag if element.tag.startswith("m") else "mrow", attributes, [*text, *map(_math, element)]
