"""Sphinx settings. The reference comes from the docstrings of the public names."""

import re

from docutils import nodes
from latex2mathml.converter import convert

import rocsym
import rocsym.special

project = html_title = "rocsym"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_enable_extensions, myst_heading_anchors = ["dollarmath"], 3
html_theme, html_math_renderer = "furo", "mathml"
html_show_copyright = html_copy_source = False
default_role = "code"
autodoc_typehints, autodoc_member_order = "none", "bysource"
napoleon_use_ivar, napoleon_attr_annotations = True, False

# The packages whose public names each page of the reference holds.
PAGES = {
    "reference/laws": ("distributions", "constructions"),
    "reference/measures": ("curve", "measures"),
    "reference/results": ("result", "errors"),
    "reference/tools": ("publishing", "verification"),
    "reference/special": ("special",),
}
# What users call, of the classes that have more than their docstring says.
MEMBERS = {
    "Law": "sample subs",
    "Distribution": "pdf cdf sf strictly_below quantile support",
    "Curve": "__call__ expr variable conditions form steps parametric subs latex to_function to_code",
    "Comparison": "crossings stretches dominant by_dinegentropy proved subs latex",
    "DeLongTest": "difference z p_value",
    "Summary": "kl_controls kl_cases dinegentropy conditions subs latex",
    "Result": "form steps subs apply solve diff limit series removeO evalf evaluate enclose by_definition doit latex "
    "to_function to_code",
    "Verification": "verdict diagnosis failures unchecked worst assert_correct",
}
PAGE_OF = {package: page for page, packages in PAGES.items() for package in packages}


def list_names(app, page, source):
    for module in (rocsym, rocsym.special):
        for name in sorted(module.__all__, key=str.casefold):
            found = getattr(module, name)
            if PAGE_OF[getattr(found, "__wrapped__", found).__module__.split(".")[1]] == page:
                kind, shown = (
                    "class" if isinstance(found, type) else "function",
                    MEMBERS.get(name, "").split(),
                )
                options = f"   :members: {', '.join(shown)}\n   :undoc-members:\n" if shown else ""
                title = "Result(expr)" if name == "Result" else name
                source[0] += f"\n```{{eval-rst}}\n.. auto{kind}:: {module.__name__}.{title}\n{options}```\n"


def respell(app, what, name, found, options, lines):
    """A docstring has its formulas between dollar signs, and its bars and stars are no markup."""
    text = re.sub(r"\$(.+?)\$", r"\\ :math:`\1`\\ ", "\n".join(lines), flags=re.DOTALL)
    parts = re.split(r"(`[^`]*`|^ *>>> .*?(?:\n\n|\Z))", text, flags=re.DOTALL | re.MULTILINE)
    parts[::2] = [part.replace("|", r"\|") for part in parts[::2]]
    lines[:] = "".join(parts).split("\n")


def as_mathml(writer, node):
    """Browsers set MathML themselves, so the site needs no script from elsewhere."""
    writer.body.append(convert(node.astext(), display="inline" if isinstance(node, nodes.math) else "block"))
    raise nodes.SkipNode


def setup(app):
    app.connect("source-read", list_names)
    app.connect("autodoc-process-docstring", respell)
    app.add_html_math_renderer("mathml", (as_mathml, None), (as_mathml, None))
