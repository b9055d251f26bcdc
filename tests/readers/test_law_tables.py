"""The files of --per-message and --node-sets."""

import pandas as pd
import pytest

from gpuperc import GpupercError, Workload
from gpuperc.model.laws import NodeSets, PerMessage
from gpuperc.readers import read_node_sets, read_per_message

WORKLOAD = Workload.of([["b", "#a"], ["#a", "7"]])
REPLICAS = PerMessage("replicas", [2, 1, 3])
SHARES = PerMessage("p", [0.07, 1, 0.5])
SETS = NodeSets([[0, 1, 2], [3, 4], [1, 5, 6]])


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "table.csv").write_text(text)
        return tmp_path / "table.csv"

    return saved


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("message,replicas\n7,3\n#a,1\nb,2\n", REPLICAS),
        ("May\n\n,Replicas,Message,size\n0,3.0,7.0,9\n1,1,#a,9\n2,2,b,9\n3,5,unneeded,9\n", REPLICAS),
        ("message p\nb .07\n#a 1\n7 5e-1\n", SHARES),
        ("message;p\nb;0,07\n#a;1\n7;0,5\n", SHARES),
        ("message,p\nb,7%\n#a,100%\n7,50%\n", SHARES),
    ],
)
def test_values_are_matched_to_the_workloads_ids(saved, text, expected):
    assert read_per_message(saved(text), WORKLOAD) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ({7: 3, "#a": 1, "b": 2}, REPLICAS),
        ({7: 0.5, "#a": 1, "b": 0.07}, SHARES),
        ({"replicas": [2, 1, 3]}, REPLICAS),
        ({"p": {7: 0.5, "#a": 1, "b": 0.07}}, SHARES),
        (pd.DataFrame({"message": [7, "#a", "b"], "replicas": [3, 1, 2]}), REPLICAS),
        (pd.DataFrame({"p": [0.5, 1, 0.07]}, index=["7", "#a", "b"]), SHARES),
    ],
)
def test_values_from_python(source, expected):
    assert read_per_message(source, WORKLOAD) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("b,2\n7,3\n", "needs the header"),
        ("message,replicas,p\nb,2,1\n", "needs the header"),
        ("message,replicas\nb,2\n7,3\n", "no replicas for the workload's message #a"),
        ("message,replicas\nb,2.5\n", "line 2 .* whole number"),
        ("message,p\nb,2\n", "line 2 .* from 0 to 1"),
        ("message,p\nb,\n", "line 2 .* from 0 to 1"),
        ("message,p\nb,0,5\n", "line 2 .* more cells"),
        ("message,p\nb,0.5\nb,0.6\n", "line 3 .* another value"),
    ],
)
def test_a_bad_table_of_values_is_refused(saved, text, cause):
    with pytest.raises(GpupercError, match=cause):
        read_per_message(saved(text), WORKLOAD)


@pytest.mark.parametrize(
    "text",
    [
        "0 1 2\n3 4\n1 5 6\n",
        "# racks\n2,1,0\n\n3,4,\n1.0,5.0,6.0\n",
        "{0, 1, 2}\n{3, 4}\n{1, 5, 6}\n",
        "node1,node2,node3\n0,1,2\n3,4\n1,5,6\n",
        "set,nodes\n7,0 1 2\n8,3 4\n9,1 5 6\n",
        ",0,1,2\n0,0,1,2\n1,3,4,\n2,1,5,6\n",
    ],
)
def test_a_line_is_one_set(saved, text):
    assert read_node_sets(saved(text)) == SETS


def test_sets_from_python():
    assert read_node_sets([[0, 1, 2], [3, 4], [1, 5, 6]]) == SETS
    assert read_node_sets(pd.DataFrame([[0, 1, 2], [3, 4, None], [1, 5, 6]])) == SETS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no node sets"),
        ("0 1\n2 -3\n", "line 2 .* '-3' is not"),
        ("0 1\nrack 2\n", "line 2 .* 'rack' is not"),
        ("a b\nc d\n0 1\n1 1\n", "line 4 .* twice"),
        ("set,node\n0,1\n0,2\n1,3\n", "each row must be one set"),
    ],
)
def test_a_bad_list_of_sets_is_refused(saved, text, cause):
    with pytest.raises(GpupercError, match=cause):
        read_node_sets(saved(text))
