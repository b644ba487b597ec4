"""How each construct is written: its name, then a template for LaTeX and one for a terminal."""

from typing import NamedTuple


class Form(NamedTuple):
    """Two templates with `{0}`, `{1}`, ... for the parts."""

    latex: str
    text: str


def _call(latex: str, text: str, count: int = 1) -> Form:
    slots = ", ".join(f"{{{index}}}" for index in range(count))
    return Form(rf"{latex}\left({slots}\right)", f"{text}({slots})")


def _operator(name: str, count: int = 1) -> Form:
    return _call(rf"\operatorname{{{{{name}}}}}", name, count)


def _indexed(latex: str, text: str) -> Form:
    return Form(latex + r"_{{{0}}}\left({1}\right)", text + "_{0}({1})")


# By the name of SymPy's class and the number of its arguments.
FUNCTIONS = {
    ("exp", 1): _call(r"\exp", "exp"),
    ("log", 1): _call(r"\ln", "ln"),
    ("gamma", 1): _call(r"\Gamma", "Γ"),
    ("loggamma", 1): _call(r"\ln\Gamma", "lnΓ"),
    ("digamma", 1): _call(r"\psi", "ψ"),
    ("trigamma", 1): _call(r"\psi'", "ψ′"),
    ("polygamma", 2): Form(r"\psi^{{({0})}}\left({1}\right)", "ψ^({0})({1})"),
    ("beta", 2): _call(r"\mathrm{{B}}", "B", 2),
    ("lowergamma", 2): _call(r"\gamma", "γ", 2),
    ("uppergamma", 2): _call(r"\Gamma", "Γ", 2),
    ("zeta", 1): _call(r"\zeta", "ζ"),
    ("zeta", 2): _call(r"\zeta", "ζ", 2),
    ("besseli", 2): _indexed("I", "I"),
    ("besselj", 2): _indexed("J", "J"),
    ("besselk", 2): _indexed("K", "K"),
    ("bessely", 2): _indexed("Y", "Y"),
    ("expint", 2): _indexed("E", "E"),
    ("polylog", 2): _indexed(r"\operatorname{{Li}}", "Li"),
    ("LambertW", 1): _call("W", "W"),
    ("LambertW", 2): Form(r"W_{{{1}}}\left({0}\right)", "W_{1}({0})"),
    ("harmonic", 1): Form("H_{{{0}}}", "H_{0}"),
    ("binomial", 2): Form(r"\binom{{{0}}}{{{1}}}", "C({0}, {1})"),
    ("Abs", 1): Form(r"\left|{0}\right|", "|{0}|"),
    ("floor", 1): Form(r"\left\lfloor {0}\right\rfloor", "⌊{0}⌋"),
    ("ceiling", 1): Form(r"\left\lceil {0}\right\rceil", "⌈{0}⌉"),
    ("sign", 1): _operator("sgn"),
    ("atan", 1): _call(r"\arctan", "arctan"),
    ("asin", 1): _call(r"\arcsin", "arcsin"),
    ("acos", 1): _call(r"\arccos", "arccos"),
    ("acot", 1): _operator("arccot"),
    ("atanh", 1): _operator("artanh"),
    ("asinh", 1): _operator("arsinh"),
    ("acosh", 1): _operator("arcosh"),
    **{(name, 1): _call(f"\\{name}", name) for name in ("sin", "cos", "tan", "cot")},
    **{(name, 1): _call(f"\\{name}", name) for name in ("sinh", "cosh", "tanh", "coth")},
}

# By the name of SymPy's class.
CONSTANTS = {
    "Pi": Form(r"\pi", "π"),
    "Exp1": Form("e", "e"),
    "EulerGamma": Form(r"\gamma", "γ"),
    "Catalan": Form("G", "G"),
    "GoldenRatio": Form(r"\phi", "φ"),
    "ImaginaryUnit": Form("i", "i"),
    "Infinity": Form(r"\infty", "∞"),
    "ComplexInfinity": Form(r"\text{{undefined}}", "undefined"),
    "NaN": Form(r"\text{{undefined}}", "undefined"),
    "BooleanTrue": Form(r"\text{{always}}", "always"),
    "BooleanFalse": Form(r"\text{{never}}", "never"),
    "EmptySet": Form(r"\emptyset", "∅"),
    "Reals": Form(r"\mathbb{{R}}", "ℝ"),
    "Integers": Form(r"\mathbb{{Z}}", "ℤ"),
    "Naturals": Form(r"\{{1, 2, \dots\}}", "{{1, 2, …}}"),
    "Naturals0": Form(r"\{{0, 1, \dots\}}", "{{0, 1, …}}"),
}

SIGNS = {
    "==": Form(" = ", " = "),
    "!=": Form(r" \ne ", " ≠ "),
    "<": Form(" < ", " < "),
    "<=": Form(r" \le ", " ≤ "),
    ">": Form(" > ", " > "),
    ">=": Form(r" \ge ", " ≥ "),
    "And": Form(r" \text{{ and }} ", " and "),
    "Or": Form(r" \text{{ or }} ", " or "),
    "Contains": Form(r" \in ", " ∈ "),
    "Union": Form(r" \cup ", " ∪ "),
    "Intersection": Form(r" \cap ", " ∩ "),
    "Complement": Form(r" \setminus ", " ∖ "),
}

BRACKETS = Form(r"\left({0}\right)", "({0})")
INTERVAL = Form(r"\left{0}{1}, {2}\right{3}", "{0}{1}, {2}{3}")
SET = Form(r"\left\{{{0}\right\}}", "{{{0}}}")
NOT = Form(r"\text{{not }} {0}", "not {0}")
BARE_LOG = Form(r"\ln {0}", "ln {0}")
TIMES = Form(r" \cdot ", "·")
EULER = Form(r"\gamma_{{\mathrm{{E}}}}", "γ_E")
INVERSE = Form("{0}^{{-1}}", "{0}⁻¹")
PRIME = Form("{0}'", "{0}′")
ROOT = Form(r"\text{{the }} {0} \in {1} \text{{ where }} {2} = 0", "the {0} in {1} where {2} = 0")
COMPLEX_ROOT = Form(r"\text{{root {0} of }} {1}", "root {0} of {1}")
INDICATOR = Form(r"\mathbf{{1}}\left[{0}\right]", "𝟙[{0}]")
INTEGRAL = Form(r"\int_{{{2}}}^{{{3}}} {0} \, d{1}", "∫_{2}^{3} {0} d{1}")
ANTIDERIVATIVE = Form(r"\int {0} \, d{1}", "∫ {0} d{1}")
SERIES = {
    "Sum": Form(r"\sum_{{{1}={2}}}^{{{3}}} {0}", "Σ_({1}={2})^{3} {0}"),
    "Product": Form(r"\prod_{{{1}={2}}}^{{{3}}} {0}", "Π_({1}={2})^{3} {0}"),
}
DERIVATIVE = Form(r"\frac{{\partial}}{{\partial {1}}} {0}", "∂/∂{1} {0}")
AT = Form(r"\left. {0} \right|_{{{1}={2}}}", "{0} at {1} = {2}")
MEIJER = Form(
    r"G^{{{0}}}_{{{1}}}\left({4} \,\middle|\, \begin{{matrix}} {2} \\ {3} \end{{matrix}}\right)",
    "G[{0}; {1}]({4} | {2}; {3})",
)
HYPERGEOMETRIC = Form(r"{{}}_{{{0}}}F_{{{1}}}\left({2}; {3}; {4}\right)", "_{0}F_{1}({2}; {3}; {4})")
