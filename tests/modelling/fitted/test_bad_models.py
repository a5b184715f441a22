"""A bad model costs a message that names the cause."""

import pickle
import zlib

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from edufair_core import InputError, audit
from edufair_core.data.table import Table
from edufair_core.modelling.fitted import contract
from edufair_core.modelling.fitted.contract import Input, Output, Signature, Wiring
from edufair_core.modelling.fitted.feeding import feeding_of
from edufair_core.modelling.fitted.onnx_graph import checked_graph
from edufair_core.modelling.fitted.opening import EXPORT_LINES, model_file
from edufair_core.runtime.processes import Limits
from tests.support.fitted import STUDY, students


def value(name, kind=TensorProto.FLOAT, shape=(None, 1)):
    return helper.make_tensor_value_info(name, kind, shape)


def graph_bytes(*nodes, weights=()):
    graph = helper.make_graph(nodes, "g", [value("credits")], [value("y")], weights)
    versions = [helper.make_opsetid("", 17)]
    return helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString()


def in_a_branch(node):
    branch = helper.make_graph([node], "branch", [], [value("z")])
    return helper.make_node("If", ["credits"], ["y"], then_branch=branch, else_branch=branch)


def external_constant():
    tensor = TensorProto(name="w", data_type=1, dims=[1], data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="weights.bin")
    return helper.make_node("Constant", [], ["z"], value=tensor)


CUSTOM = helper.make_node("Mine", ["credits"], ["z"], domain="org.example")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (graph_bytes(in_a_branch(external_constant())), "external data"),
        (graph_bytes(in_a_branch(CUSTOM)), "org.example.Mine"),
        (graph_bytes(helper.make_node("Invented", ["credits"], ["y"])), "custom operators"),
        (graph_bytes(CUSTOM)[:30], "cut off"),
        (b"", "not an ONNX model"),
    ],
    ids=["external", "custom", "unknown", "cut", "empty"],
)
def test_a_graph_is_checked_throughout(content, cause):
    with pytest.raises(InputError, match=cause):
        checked_graph(content, "m.onnx")


@pytest.mark.parametrize("content", [pickle.dumps([1]), zlib.compress(pickle.dumps([1]))])
def test_a_pickle_is_refused_under_any_name(content):
    with pytest.raises(InputError) as refusal:
        model_file("model.onnx", content)
    assert EXPORT_LINES in str(refusal.value)


@pytest.mark.slow
def test_an_endless_model_is_stopped(tmp_path, monkeypatch):
    flags = [value(name, TensorProto.BOOL, ()) for name in ("go", "again")]
    body = helper.make_graph(
        [helper.make_node("Identity", ["go"], ["again"]), helper.make_node("Neg", ["a"], ["b"])],
        "body",
        [value("turn", TensorProto.INT64, ()), flags[0], value("a")],
        [flags[1], value("b")],
    )
    loop = helper.make_node("Loop", ["", "yes", "credits"], ["y"], body=body)
    yes = numpy_helper.from_array(np.array(True), "yes")
    (path := tmp_path / "m.onnx").write_bytes(graph_bytes(loop, weights=[yes]))
    monkeypatch.setattr(contract, "LIMITS", Limits(1.5, 2000))
    with pytest.raises(InputError, match="did not finish"):
        audit(students(60), STUDY, model=path)


@pytest.mark.parametrize(
    ("column", "kind", "cause"),
    [
        ("gender", "text", "knows none of the values"),
        ("gender", "number", "holds words"),
        ("Attendance (%)", "whole number", "has fractions"),
    ],
)
def test_a_column_that_the_model_would_misread_is_refused(column, kind, cause):
    given, output = Input("x", kind), Output("y")
    signature = Signature((given,), (output,), frozenset({"Female", "Male"}))
    with pytest.raises(InputError, match=cause):
        feeding_of(Table(students(60)), signature, Wiring(((given, (column,)),), output, ()))


def test_a_table_that_starts_with_x_is_not_called_a_pickle():
    assert model_file("class.csv", b"x,y\n1,0\n").name == "class.csv"
