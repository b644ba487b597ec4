"""The public names come from one list, the stub."""

import pytest

import rocsym


def test_a_star_import_gives_every_name():
    namespace = {}
    exec("from rocsym import *", namespace)
    assert {"auc", "Normal", "RocsymError"} < namespace.keys() - {"__builtins__"} == set(dir(rocsym))


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'aucc'"):
        _ = rocsym.aucc
