"""Placements in columns and matrices, from files and from Python."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import INPUTS, flag_for

from gpuperc import GpupercError, Workload
from gpuperc.readers import read_placement

PATH = Workload.of([[0, 1], [1, 2]])
# As `replay` gives it: a row for each message.
MATRIX = np.array([[1, 0, 0, 0], [1, 0, 0, 1], [0, 0, 0, 1]], bool)
HELD = {"0": ["0", "1"], "1": [], "2": [], "3": ["1", "2"]}
TWO_NODES = {"a": ["0", "1"], "b": ["1", "2"]}


@pytest.fixture
def read(tmp_path):
    def read(text, workload=PATH, **flags):
        (tmp_path / "nodes.csv").write_text(text)
        return read_placement(tmp_path / "nodes.csv", workload, **flags)

    return read


@pytest.mark.parametrize(
    ("name", "columns", "held"),
    [
        ("extra-column", None, {"n1": ["0", "1"], "n2": ["2"], "n3": ["1"]}),
        ("block-host", None, {"0": ["0", "1"], "1": ["1", "2"], "2": ["0"], "3": ["2"]}),
        ("block-host", "2,1", {"0": ["0", "1"], "1": ["1", "2"], "2": ["0"], "3": ["2"]}),
        ("fence", None, {"alpha": ["0", "1"], "beta": ["0", "2"]}),
        ("messages-as-rows", "columns,rows", HELD),
    ],
)
def test_files_in_the_shapes_of_real_ones(name, columns, held):
    assert read_placement(INPUTS / f"placement-{name}.csv", PATH, columns=columns).messages == held


def test_what_was_read_is_echoed():
    assert read_placement(INPUTS / "placement-extra-column.csv", PATH).notes == (
        "placement-extra-column.csv: read 3 nodes (n1, n2, n3) with 4 copies of the workload's messages, "
        "from nodes in column 'node' and messages in 'messages'; took line 1 as the header",
    )


@pytest.mark.parametrize(
    "text",
    [
        "node,message_count,messages\na,2,0 1\nb,2,1 2\n",
        "node\tmessages\tcores\na\t0 1\t2\nb\t1 2\t0\n",
        "host,blocks,zone\na,0 1,east\nb,1 2,west\n",
        'block,hosts\n0,a\n1,"a,b"\n2,b\n',
        "block,hosts\n0,a\n1,a,b\n2,b\n",
        "block host\n0 a\n1 a\n1 b\n2 b\n",
        "node,message\na,0\na,1\nnode,message\nb,1\nb,2\n",
        "message,a,b\n0,1,0\n1,1,1\n2,0,1\n",
        ",a,b\n0,True,False\n1,True,True\n2,False,True\n",
    ],
)
def test_a_header_accounts_for_every_column(read, text):
    assert read(text).messages == TWO_NODES


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("node,blocks,storage_gb\na,0 1,2\nb,1 2,8\n", "node,blocks"),
        ("node,blocks,storage\na,0 1,2\nb,1 2,8\n", "1,2"),
        ("partition,broker\n0,a\n1,a\n1,b\n2,b\n", "broker,partition"),
        ("partition,broker\n0,a\n1,a\n1,b\n2,b\n", "2,1"),
        ("0,a\n1,a\n1,b\n2,b\n", [2, 1]),
    ],
)
def test_columns_in_doubt_are_asked_about(read, text, columns):
    with pytest.raises(GpupercError, match="--placement-columns NODE,MESSAGE"):
        read(text)
    assert read(text, columns=columns).messages == TWO_NODES


@pytest.mark.parametrize("columns", ["node", "1,1", "1,9", "node,blocks", "0,1"])
def test_columns_that_the_file_lacks_are_refused(read, columns):
    with pytest.raises(GpupercError, match="column"):
        read("node,message\na,0\n", columns=columns)


def test_a_matrix_that_fits_both_ways_is_asked_about():
    path = INPUTS / "placement-messages-as-rows.csv"
    with pytest.raises(GpupercError) as refusal:
        read_placement(path, PATH)
    assert read_placement(path, PATH, **flag_for("each column is one", refusal.value)).messages == HELD
    by_rows = read_placement(path, PATH, **flag_for("each row is a node", refusal.value))
    assert by_rows.messages == {"0": ["0"], "1": ["0"], "2": []}


@pytest.mark.parametrize("labels", [[0, 1, 2], ["x1", "y", "z"], [10, 20, 30]])
def test_the_matrix_of_a_replay_is_never_transposed(tmp_path, labels):
    workload = Workload.of([labels[:2], labels[1:]])
    held = {node: [str(labels[int(message)]) for message in messages] for node, messages in HELD.items()}
    np.save(tmp_path / "a.npy", MATRIX)
    np.savetxt(tmp_path / "b.txt", MATRIX)
    np.savetxt(tmp_path / "c.csv", MATRIX, fmt="%d", delimiter=",")
    pd.DataFrame(MATRIX).to_csv(tmp_path / "d.csv", index=False)
    values = [MATRIX, MATRIX.tolist(), list(MATRIX), MATRIX.astype(int).tolist(), pd.DataFrame(MATRIX)]
    for source in (*tmp_path.iterdir(), *values):
        assert read_placement(source, workload).messages == held


@pytest.mark.parametrize(
    "rows", [MATRIX.T.tolist(), MATRIX.T.astype(int).tolist(), {"a": [True, False, True]}]
)
def test_another_matrix_is_not_taken_for_lists_of_messages(rows):
    with pytest.raises(GpupercError, match="matrix"):
        read_placement(rows, PATH)


@pytest.mark.parametrize(
    ("source", "columns"),
    [
        ({"a": [0, 1.0], "b": np.array([1, 2])}, None),
        (pd.Series({"a": [0, 1], "b": [1, 2]}), None),
        (pd.DataFrame({"message": [0, 1, 1, 2], "node": list("aabb")}, index=[5, 3, 8, 1]), None),
        (pd.DataFrame({"node": ["a", "b"], "messages": [[0, 1], np.array([1, 2])], "cores": [2, 0]}), None),
        (pd.DataFrame([[1, 1, 0], [0, 1, 1]], index=["a", "b"]), None),
        (pd.DataFrame({"a": [True, True, False], "b": [False, True, True]}), None),
        (pd.DataFrame({"partition": [0, 1, 1, 2], "broker": list("aabb")}), ("broker", "partition")),
    ],
)
def test_python_values(source, columns):
    assert read_placement(source, PATH, columns=columns).messages == TWO_NODES


def test_a_dataframe_must_say_which_column_has_the_nodes():
    with pytest.raises(GpupercError, match="placement_columns"):
        read_placement(pd.DataFrame({"partition": [0, 1, 1, 2], "broker": [0, 0, 1, 1]}), PATH)


@pytest.mark.parametrize(
    "text",
    [
        "node,capacity,messages\na,2,0 1\nb,0,1 2\n",
        "node,message,slots\na,0,2\na,1,2\nb,1,0\nb,2,\n",
        "node,0,1,2,capacity\na,1,1,0,2\nb,0,1,1,0\n",
    ],
)
def test_a_column_gives_each_node_its_capacity(read, text):
    holdings = read(text)
    assert (holdings.messages, holdings.capacities) == (TWO_NODES, {"a": 2, "b": 0})


@pytest.mark.parametrize("rows", ["a,0,2\na,1,3\n", "a,0,\n", "a,0,-1\n", "a,0,1.5\n"])
def test_a_bad_capacity_is_refused(read, rows):
    with pytest.raises(GpupercError, match=r"line 2 .* capacity"):
        read("node,message,capacity\n" + rows)


def test_a_message_may_start_with_a_hash(read):
    tags = Workload.of([["#red", "#blue"]])
    assert read("message,node\n#red,a\n#blue,a\n", tags).messages == {"a": ["#red", "#blue"]}


PIECES = [*'012ab,,;\t  \n\n\n"#:-x[', "node", "message", "host", "capacity", "p", "True", "1.0", "9" * 30]
FLAGS = [
    {},
    {},
    {"header": 0},
    {"header": 1},
    *({"columns": given} for given in ("2,1", "rows,columns", "columns,rows")),
]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(FLAGS))
def test_no_text_gives_a_traceback(tmp_path_factory, pieces, flags):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("".join(pieces))
    try:
        line = read_placement(path, PATH, **flags).notes[0]
    except GpupercError as error:
        line = str(error)
    assert "any.csv" in line
