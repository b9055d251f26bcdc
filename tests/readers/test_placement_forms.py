"""One placement, saved in every way that people save it, is one mapping of names."""

import pytest

from gpuperc import GpupercError, Workload
from gpuperc.readers import read_placement

LETTERS = Workload.of([["A", "B"], ["B", "C"], ["D", "E"]])
NUMBERS = Workload.of([[1, 2], [2, 3], [4, 5]])
PEOPLE = Workload.of([["Ann Lee", "Bo"], ["Bo", "Ray, Cy"]])


@pytest.fixture
def read(tmp_path):
    def read(text, workload=LETTERS, **flags):
        (tmp_path / "nodes.txt").write_bytes(text.encode())
        held = read_placement(tmp_path / "nodes.txt", workload, **flags).messages
        return {node: sorted(messages, key=workload.labels.index) for node, messages in held.items()}

    return read


@pytest.mark.parametrize(
    "text",
    [
        "n1: A C E\nn2: B D F\nn3:\n",
        "n1 A C E\nn2 B D F\nn3\n",
        "n1: A, C, E\nn2: B, D, F\nn3: -\n",
        "n1:A,C,E\nn2:B,D,F\nn3:\n",
        "n1 : A C E\nn2 : B, D, F\nn3 : none\n",
        "n1 A,C,E\nn2 B,D,F\nn3\n",
        "n1 = {A, C, E}\nn2 = {B, D, F}\nn3 = {}\n",
        "n1 -> A C E\nn2 -> B D\nn3 ->\n",
        "n1: ['A', 'C', 'E']\nn2: ['B', 'D', 'F']\nn3: []\n",
        "n1,A,C,E\nn2,B,,D\nn3,,,\n",
        "\ufeffn1;A;C;E\r\n\r\nn2;B;D;F\r\n;;;\r\nn3;;;\r\n",
        "n1\tA\tC\tE\nn2\tB\tD\nn3\n",
        "n1\tA C E\nn2\tB D F\nn3\t\n",
        "n1\tA,C,E\nn2\tB,D,F\nn3\t\n",
        "n1,A;C;E\nn2,B;D;F\nn3,\n",
        "# who has what\nn1: A C E A  # twice\nn2: B D F\n\nn3:  # new\n",
        "n1,A,C,E # not B\nn2,B,D # not A, C\nn3\n",
        'node,messages\nn1,"A,C,E"\nn2,B D F\nn3,\n',
        "Node Messages\nn1 A C E\nn2 B D F\nn3\n",
        "node: messages\nn1: A C E\nn2: B D F\nn3:\n",
        "Placement of A to F\n\nNode ID,Message 1,Message 2,Message 3\nn1,A,C,E\nn2,B,D,F\nn3,,,\n",
        ",node,messages,notes\n0,n1,A C E,not B\n1,n2,B D F,\n2,n3,,A\n",
        "Nodes and their messages\nnode,messages\nn1,A C E\nn2,B D F\nn3,\n",
        "message node\nA n1\nB n2\nC n1\nD n2\nE n1\nF n3\n",
        "node,message\nn1,A\nn2,B\nn1,C\nn2,D\nn1,E\nn3,\n",
        "message,node\nA,n1\nB,n2\nC,n1\nD,n2\nE,n1\n,n3\n",
        "node,A,B,C,D,E\nn1,1,0,1,0,1\nn2,0,1,0,1,0\nn3,0,0,0,0,0\n",
        "E,D,C,B,A,node\n1,0,1,0,1,n1\n0,1,0,1,0,n2\n0,0,0,0,0,n3\n",
        "node,A,B,C,D,E,remarks\nn1,1,0,1,0,1,not B\nn2,0,1,0,1,0,\nn3,0,0,0,0,0,new\n",
        ",A,B,C,D,E,F\nn1,x,,x,,x,\nn2,,x,,x,,x\nn3,,,,,,\n",
    ],
)
def test_every_spelling_gives_the_same_placement(read, text):
    assert read(text) == {"n1": ["A", "C", "E"], "n2": ["B", "D"], "n3": []}


@pytest.mark.parametrize(
    "text", ["node 1: 1 3\nnode 2: 2 4 5\n", "node 1,1,3.0\nnode 2,2,4,5\n", "node 1:1 3\nnode 2:2 4 5"]
)
def test_a_number_in_a_nodes_name_is_no_message(read, text):
    assert read(text, NUMBERS) == {"node 1": ["1", "3"], "node 2": ["2", "4", "5"]}


def test_names_keep_their_spaces_and_marks(read):
    expected = {"my laptop": ["Ann Lee", "Bo"], "host:80": ["Ray, Cy"]}
    assert read('my laptop,Ann Lee,Bo\nhost:80,"Ray, Cy"\n', PEOPLE) == expected
    assert read('my laptop: "Ann Lee" Bo\nhost:80: "Ray, Cy"\n', PEOPLE) == expected
    assert read("my laptop: Ann Lee, Bo\nx: Bo\ny: Bo\n", PEOPLE)["my laptop"] == ["Ann Lee", "Bo"]
    assert read("node #1: A B\nnode #2: C\n") == {"node #1": ["A", "B"], "node #2": ["C"]}


def test_a_first_node_may_hold_nothing_that_is_needed(read):
    assert read("1\n2 1 2\n", NUMBERS) == {"1": [], "2": ["1", "2"]}
    assert read("worker 1: F\nworker 2: A\n") == {"worker 1": [], "worker 2": ["A"]}
    assert read("spare: -\nmain: A\n") == {"spare": [], "main": ["A"]}


def test_the_header_flag_settles_doubts(read):
    text = "spare:\nmain: A\n"
    assert read(text, header="0") == {"spare": [], "main": ["A"]}
    assert read(text, header="1") == {"main": ["A"]}


def test_a_table_with_a_column_for_each_node_is_not_read_by_rows(read):
    with pytest.raises(GpupercError, match="must start with a node's name"):
        read("n1,n2,n3\nA,B,B\nC,D,E\n", header=1)
    assert read("message,n1,n2,n3\n1,1,0,0\n2,0,1,1\n", NUMBERS) == {"n1": ["1"], "n2": ["2"], "n3": ["2"]}
    assert read("node,holds\nA,A C\nB,B\n") == {"A": ["A", "C"], "B": ["B"]}


@pytest.mark.parametrize("title", ["Nodes and messages", "What the nodes hold"])
@pytest.mark.parametrize("rows", ["n1 A C\nn2 B D\n", "n1: A C\nn2: B D\n"])
def test_a_title_is_never_read_as_columns(read, title, rows):
    with pytest.raises(GpupercError, match=r"line 1 .*--placement-header"):
        read(f"{title}\n{rows}")
    assert read(f"{title}\n{rows}", header=1) == {"n1": ["A", "C"], "n2": ["B", "D"]}


@pytest.mark.parametrize(
    ("text", "workload", "cause"),
    [
        ("# only this\n", LETTERS, "lists no nodes"),
        ("n1: A B\nn2: C\nn1: D E\n", LETTERS, "line 3 .* also on line 1"),
        ("node 1 1 3\nnode 2 2 4\n", NUMBERS, "end its name with a colon"),
        ("gpu 1,2,3\ncpu 2,4,5\n", NUMBERS, "may be a message or part of the node's name"),
        ("A C E\nB D\n", LETTERS, "must start with a node's name"),
        ("a,1,0,1,0,1\nb,0,1,0,1,0\n", NUMBERS, "line 1 .* a row of a matrix"),
        ("Placement\nn1: A\nn2: B\n", LETTERS, "line 1 .*--placement-header"),
        ("Placement of A to F\nn1: A\nn2: B\n", LETTERS, "line 1 .*--placement-header"),
        ("Knoten;Nachrichten\nn1;A\nn2;B\n", LETTERS, "line 1 .*--placement-header"),
        ("node,1,2\nn1,3,4\nn2,5,1\n", NUMBERS, "line 1 .*--placement-header"),
        ("n1: A\nn2: B\nTotal: 2 nodes\n", LETTERS, "line 3 .* a remark"),
        ("n1,A\n,B\nn3,C\n", LETTERS, "line 2 .* no name"),
        ("node,message\n-,-\n1,1\n2,2\n", NUMBERS, "line 2 .* no name"),
        ("node,messages\n", LETTERS, "lists no nodes"),
        ("node,1,2,3\nn1,1,0,1\nn2,0,2,1\n", NUMBERS, "line 3 .* '2' under '2' must be 1 or 0"),
        ("node,A,B\nn1,1,0\nn2,0,1,1\n", LETTERS, "line 3 .* more cells"),
        ("node 1 has A, C\nnode 2 has B, D\n", LETTERS, "line 1 .* A may be a message or part"),
        ("node,holds\nmain,A B\nspare,C\nTotal,3\n", LETTERS, "line 4 .* a remark"),
        ('{"n1":["A","C"],"n2":["B"]}', LETTERS, "looks like JSON"),
        ("n1: a b\nn2: c\n", LETTERS, "none of the workload's messages"),
    ],
)
def test_what_is_in_doubt_is_refused(read, text, workload, cause):
    with pytest.raises(GpupercError, match=cause):
        read(text, workload)
