import json

import pytest

from rocsym.cli import main


def rows(capsys, *args):
    assert main([*args, "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)
    return {row["name"]: row["decimal"] for row in report["results"]}, report.get("findings")


def test_compare_the_curves_of_the_paper(capsys):
    decimals, findings = rows(capsys, "compare", "beta(1,3)", "beta(2,6)", "--digits", "7")
    assert decimals["Crossing 1"] == "0.2801579"
    assert findings["By dinegentropy"].startswith("second")


def test_compare_a_pair_with_a_curve(capsys):
    _, findings = rows(capsys, "compare", "Exponential(r), Exponential(1)", "x^(1/2)", "--at", "r=3")
    assert findings["Dominant"] == "first"


def test_further_measures(capsys):
    measures = ["youden", "auc(fpr=(0, c))", "is_proper", "best_threshold(prevalence=0.9)"]
    options = [word for measure in measures for word in ("--measure", measure)]
    decimals, findings = rows(
        capsys, "derive", "Exponential(2)", "Exponential(1)", *options, "--at", "c=1/4", "--digits", "3"
    )
    assert [decimals["youden"], decimals["auc(fpr=(0, c))"], findings["is_proper"]] == [
        "0.250",
        "0.0833",
        "yes",
    ]


def test_a_lorenz_curve(capsys):
    assert rows(capsys, "derive", "--lorenz", "Pareto(3, 1)", "--digits", "3")[0]["Gini"] == "0.200"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["compare", "beta(1,3)"], "two tests"),
        (["compare", "beta(1,3)", "Normal(0,1), Normal(1,1), Normal(2,1)"], "no pair"),
        (["derive", "--curve", "x", "--measure", "yoden"], "did you mean youden"),
        (["derive", "--curve", "x", "--measure", "auc_variance(3)"], "n_controls, n_cases"),
        (["derive", "--lorenz", "Normal(0, 1)"], "positive mean"),
    ],
)
def test_bad_input(capsys, args, cause):
    assert main(args) == 2
    assert cause in capsys.readouterr().err


def test_a_measure_with_no_general_formula_is_given_at_the_values(capsys):
    laws = "Kumaraswamy(a, c)", "Kumaraswamy(b, d)"
    _, findings = rows(capsys, "derive", *laws, "--measure", "is_proper", "--at", "a=1, b=1, c=2, d=3")
    assert list(findings.items()) == [
        ("is_proper at a = 1, b = 1, c = 2, d = 3", "no")
    ]  # the ratio 3(1 - x)/2 falls


def test_a_point_of_the_tradeoff_curve(capsys):
    options = "--measure", "tradeoff_curve(0.25)", "--digits", "3"
    assert (
        rows(capsys, "derive", "Exponential(2)", "Exponential(1)", *options)[0]["tradeoff_curve(0.25)"]
        == "0.500"
    )


def test_compare_takes_directions_and_measures(capsys):
    tests = "Uniform(1, 3), Uniform(0, 2)", "Exponential(2), Exponential(1)"
    options = "--direction", "lower", "--direction", "higher", "--measure", "youden", "--digits", "3"
    decimals, _ = rows(capsys, "compare", *tests, *options)
    assert [decimals[f"youden, {side}"] for side in ("first", "second")] == ["0.500", "0.250"]
    assert main(["compare", "beta(1, 3)", "beta(2, 6)", "--direction", "lower"]) == 2
    assert "pair of laws" in capsys.readouterr().err


def test_divergences_take_the_controls_first(capsys):
    measures = ["renyi_divergence(2)", "total_variation", "h_measure(0.5, cost=Uniform(0, 1))"]
    options = [word for measure in measures for word in ("--measure", measure)]
    decimals, _ = rows(capsys, "derive", "Uniform(0, 1)", "Uniform(0, 2)", *options, "--digits", "3")
    assert list(decimals.values())[-3:] == ["0.693", "0.500", "0.333"]
