import pytest

import rocsym as rs
from rocsym.cli import main
from rocsym.cli.laws import LawReader
from rocsym.cli.syntax import parse


def read(text):
    return LawReader().law(parse(text))


@pytest.mark.parametrize(
    ("text", "law"),
    [
        ("negative_binomial(2, p=0.5)", rs.NegativeBinomial(2, 0.5)),
        ("Sample(1, 2, 3)", rs.Sample([1, 2, 3])),
        ("sample([1,2,3])", rs.Sample([1, 2, 3])),
        ("Sample([4], weights=[2])", rs.Sample([4, 4])),
        ("Sample([1, 2], [2, 1])", rs.Sample([1, 1, 2])),
        ("Categorical({1: 3, 2: 1})", rs.Categorical({1: 3, 2: 1})),
        ("Mixture([(1, Poisson(1))])", rs.Mixture([(1, rs.Poisson(1))])),
        (
            "Mixture([(1, Sample(0)), (3, Normal(0, 1))])",
            rs.Mixture([(1, rs.Sample([0])), (3, rs.Normal(0, 1))]),
        ),
        ("Independent(Normal(0, 1), Exponential(2))", rs.Independent(rs.Normal(0, 1), rs.Exponential(2))),
        ("MultivariateNormal([0,1], [[2,0],[0,1]])", rs.MultivariateNormal([0, 1], [[2, 0], [0, 1]])),
    ],
)
def test_laws_that_take_lists(text, law):
    assert read(text) == law


@pytest.mark.parametrize(
    "text",
    [
        "Sample()",
        "Sample([])",
        "Sample({1: 2})",
        "Categorical(1, 2)",
        "Categorical({1, 2})",
        "Categorical({1: 2, 1.0: 3})",
        "Categorical({**a})",
        "Categorical({1: 2)}",
        "Mixture([Poisson(1), Poisson(2)])",
        "Mixture([(1, 2, 3)])",
        "Normal(a: 1, 2)",
        "Sample(" + "{1:" * 30 + "1" + "}" * 30 + ")",
    ],
)
def test_bad_lists_are_refused(text):
    with pytest.raises(rs.ParameterError):
        read(text)


def test_the_discrete_families_are_listed(capsys):
    assert main(["families"]) == 0
    assert "Binomial(n, p)" in capsys.readouterr().out
