"""How a name is read: `lambda_0`, `lambda0` and `λ₀` are all a Greek letter with a subscript."""

import re
import unicodedata

_LOWER = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi"
)
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
GREEK = dict(
    zip(f"{_LOWER} chi psi omega {_UPPER}".split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", strict=True)
)
SPELLED = {letter: name for name, letter in GREEK.items()}

_NAME = re.compile(r"([^\W\d_]+)(?:_?([0-9]+)|_([^\W_]+))?")


def split_name(name: str) -> tuple[str, str] | None:
    """The stem and the subscript, with Greek letters as letters; None if the name has another shape.

    >>> split_name("lambda_0"), split_name("mu1"), split_name("rate"), split_name("x_1_2")
    (('λ', '0'), ('μ', '1'), ('rate', ''), None)
    """
    match = _NAME.fullmatch(unicodedata.normalize("NFKC", name))
    # That normal form would lower the 2 of σ².
    if match is None or any(unicodedata.decomposition(sign).startswith("<super>") for sign in name):
        return None
    stem, subscript = match[1], match[2] or match[3] or ""
    stem = "λ" if stem == "lamda" else stem
    return GREEK.get(stem, stem), GREEK.get(subscript, subscript)
