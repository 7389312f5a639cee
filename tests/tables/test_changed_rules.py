"""A table opens unchecked only for rules that are fingerprinted whole, and have not changed."""

import dataclasses
import json
import sys

import pytest
from plain import EXAMPLES, TABLES
from tabling import contents, shards
from xxhash import xxh3_64_hexdigest

import cgt
from cgt.games import Nim
from cgt.solvers.retrograde import sweep
from cgt.solving.catalogue import GAMES
from cgt.solving.saved import matching, resolving
from cgt.tables import dependencies as walk
from cgt.tables.constants import digests
from cgt.tables.dependencies import dependencies
from cgt.tables.table import Table

# The game goes wrong only at 7, and no sample gets there.
HEAP = """
    import pathlib
    def read(): return int(pathlib.Path(__file__).with_name("n").read_text())
    {definition}
    class Heap(cgt.Game):
        def start(self): return 12
        def options(self, n): return [n - {use}] if n == 7 else range(n)[-1:]
        {member}
"""


@pytest.fixture(autouse=True)
def _blind_samples(monkeypatch, tmp_path):
    """No sample sees a change, and no earlier test has vouched for a table."""
    monkeypatch.setattr(resolving, "_spot_check", lambda *_: None)
    monkeypatch.setattr(matching, "sample_digest", lambda job: "")
    monkeypatch.setattr("cgt.solvers.keyed.require_storable", lambda job: None)
    monkeypatch.setenv("CGT_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def heap(plugin, tmp_path):
    """Write that game with 1 in its data file, and return the command that solves it."""

    def heap(definition, use, member=""):
        plugin("", "helpers.py")
        (tmp_path / "n").write_text("1")
        path = plugin(HEAP.format(definition=definition, use=use, member=member))
        return ["solve", path, "--table", tmp_path / "t", "--no-compile", "--json"]

    return heap


def fingerprint_of(path):
    game = GAMES.find(str(path))()
    return dependencies(game, game.start())


def opened_at_once(result):
    return (result.status, result.err) == (0, "")


COVERED = {
    "a global": ("N = read()", "N"),
    "a table": ("ROWS = [{'n': frozenset([read()])}]", "min(ROWS[0]['n'])"),
    "a deep table": ("T = [[[[[[[[[[read()]]]]]]]]]]", "T[0][0][0][0][0][0][0][0][0][0]"),
    "a late entry": ("N = read(); FS = [abs] * 300 + [lambda: N]", "FS[300]()"),
    "the order of a dict": ("D = {read(): 0, 3 - read(): 0}", "next(iter(D))"),
    "a bool for an int": ("B = read() == 1 or 1", "(1 if B is True else 2)"),
    "a pattern": ("import re; P = re.compile('x' * read())", "P.match('xx').end()"),
    "a pattern's method": ("import re; m = re.compile('x' * read()).match", "m('xx').end()"),
    "an array": ("import numpy as np; A = np.array([read()])", "int(np.sum(A))"),
    "a graph": ("import networkx as nx; G = nx.path_graph(read())", "len(G)"),
    "a fraction": ("import fractions; F = fractions.Fraction(read())", "int(F)"),
    "an item getter": ("import operator; g = operator.itemgetter(read())", "g((0, 1, 2))"),
    "a partial": ("import functools; f = functools.partial(max, read())", "f(0)"),
    "a default factory": (
        "import collections; D = collections.defaultdict(lambda n=read(): n)",
        "D[0]",
    ),
    "an attribute of a module": ("import helpers; helpers.N = read()", "helpers.N"),
    "an attribute of a function": ("f = lambda: f.n; f.n = read()", "f()"),
    "an object": ("import types; S = types.SimpleNamespace(n=read())", "S.n"),
    "an identity": ("A, B = object(), object(); C = [A, B][read() - 1]", "(1 if C is A else 2)"),
    "a class": ("class C: n = read()", "C.n"),
    "an operator": ("class C: __neg__ = lambda self, n=read(): n", "-C()"),
    "an enum": ("import enum\n    class E(enum.Enum): A = read()", "E.A.value"),
    "a field's default": ("@dataclass\n    class C: n: list = read()", "C().n"),
    "a named tuple": ("import typing\n    class C(typing.NamedTuple): n: int = read()", "C().n"),
    "a class pattern": (
        "class C: k = read()\n    def f():\n        match C():\n            case C(k=n): return n",
        "f()",
    ),
    "slots": ("@dataclass(slots=True)\n    class C: _n: int\n    S = C(read())", "S._n"),
    "a value put in place of a cached one": (
        "import functools\n    class C: n = functools.cached_property(abs)\n    S = C()\n"
        "    S.n = read()",
        "S.n",
    ),
    "a default": ("def f(n=read()): return n", "f()"),
    "a closure": ("f = (lambda n: lambda: n)(read())", "f()"),
    "two closures": (
        "f, g = ((lambda n: lambda: n)(n) for n in (read(), 3 - read()))",
        "f() + 0 * g()",
    ),
    "two lambdas": ("f = [lambda: 1, lambda: 2][read() - 1]", "f()"),
    "code from text": ("f = eval(f'lambda: {read()}')", "f()"),
    "a choice of function": ("PICK = max if read() > 1 else min", "PICK(1, 2)"),
    "a built-in game": ("G = cgt.games.Nim((read(),))", "G.start()[0]"),
    "a space": ("S = cgt.spaces.Box(read() - 1)", "S.size"),
    "a cached function": ("import functools; f = functools.cache(lambda: read())", "f()"),
    "a cached property": (
        "import functools",
        "self.n",
        "n = functools.cached_property(lambda _: read())",
    ),
    "a field set late": ("", "self.n", "def __post_init__(self): vars(self)['n'] = read()"),
}

NOT_COVERED = {
    "read() uses pathlib.Path": ("", "read()"),
    "uses pathlib.Path": ("", "self.n", "n = property(lambda self: read())"),
    "options() uses getattr": ("N = 0", "getattr(self, 'k' + '')", "k = read()"),
    "options() uses globals": ("N = read()", "globals()['N']"),
    "options() uses eval": ("N = read()", "eval('N')"),
    "options() uses __dict__": ("class C: k = read()", "C.__dict__['k']"),
    "f() has an import": (
        "import helpers; helpers.N = read()\n    def f(): from helpers import N; return N",
        "f()",
    ),
    "helpers is used as a value": ("import helpers; helpers.N = read()", "[helpers][0].N"),
    "options() uses D": ("import decimal; D = decimal.Decimal(read())", "int(D)"),
    "L holds a StringIO": ("import io; L = [io.StringIO(str(read()))]", "int(L[0].getvalue())"),
    "C derives from StringIO": (
        "import io\n    class C(io.StringIO): pass\n    S = C(str(read()))",
        "int(S.getvalue())",
    ),
    "options() uses g": ("import operator; g = operator.attrgetter('k')", "g(self)", "k = read()"),
    "L holds itself": ("L = [read()]; L.append(L)", "L[0]"),
    "__post_init__() uses vars": (
        "",
        "type(self)().n",
        "def __post_init__(self): vars(self)['n'] = read()",
    ),
}


@pytest.mark.parametrize("kind", COVERED)
def test_a_fingerprint_covers(heap, tmp_path, kind):
    path = heap(*COVERED[kind])[1]
    first, again = fingerprint_of(path), fingerprint_of(path)
    (tmp_path / "n").write_text("2")
    assert first.gaps == []
    assert first.digests == again.digests != fingerprint_of(path).digests


@pytest.mark.parametrize("gap", NOT_COVERED)
def test_what_no_fingerprint_covers_is_checked_by_a_new_solve(run, heap, tmp_path, gap):
    words = heap(*NOT_COVERED[gap])
    run(*words)
    same = run(*words)
    assert (same.json["outcome"], gap in same.err) == ("loss", True)
    (tmp_path / "n").write_text("2")
    changed = run(*words)
    assert (changed.status, "does not fit the rules" in changed.err) == (2, True)


def test_a_fingerprint_has_a_limit(heap, monkeypatch):
    monkeypatch.setattr(walk, "MOST_OBJECTS", 50)
    found = fingerprint_of(heap("T = [[n] for n in range(99)]", "T[1][0]")[1])
    assert "T takes the rules past 50 objects" in found.gaps


def test_a_member_that_only_a_built_in_game_reads_is_covered():
    def subclass(bound):
        @dataclasses.dataclass(frozen=True)
        class Bounded(Nim):
            def validate(self, heaps):
                return heaps[:bound]

        return dependencies(Bounded(), (1,))

    assert subclass(1).gaps == []
    assert subclass(1).digests == subclass(1).digests != subclass(2).digests


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_the_examples_are_fingerprinted_whole(path):
    assert fingerprint_of(path).gaps == []


RECORDS = """
    import enum, functools, typing
    class Side(enum.IntFlag):
        NORTH, EAST = 1, 2
    class Point(typing.NamedTuple):
        x: int
        y: int = 0
    @dataclass(frozen=True, order=True)
    class State:
        point: Point
        side: Side = Side.NORTH
    NAMES = frozenset(["ann", "bob", "cyd", State(Point(1)), State(Point(2))])
    @functools.cache
    def steps(x): return [less for less in range(x) if any(less != name for name in NAMES)]
    class Walk(cgt.Game):
        def start(self): return State(Point(4))
        def options(self, state):
            def moved(x: int) -> State | None: return State(state.point._replace(x=x), Side.EAST)
            return map(moved, steps(state.point.x))
"""


def test_a_fingerprint_is_the_same_in_every_process_and_python(plugin):
    """Tables hold these digests. If they change, those tables no longer open at once."""
    found = fingerprint_of(plugin(RECORDS))
    assert (found.gaps, xxh3_64_hexdigest(json.dumps(found.digests).encode())) == (
        [],
        "3fda3f38744c72d9",
    )


def test_a_changed_constant_is_named(run, heap, tmp_path, monkeypatch):
    words = heap(*COVERED["a pattern"])
    run(*words)
    assert opened_at_once(run(*words))
    (tmp_path / "n").write_text("2")
    for more in ([], ["--accept-edit"]):
        result = run(*words, *more)
        assert (result.status, "does not fit" in result.err, "read P," in result.err) == (2, 1, 1)
    monkeypatch.setattr(matching, "MOST_CHECKED", 0)
    assert "read P, which has changed since the table was made. If the rules" in run(*words).err


def test_a_class_that_only_a_later_root_has_is_covered(plugin, tmp_path):
    path = plugin("""
        import pathlib, typing
        LEAST = int(pathlib.Path(__file__).with_name("n").read_text())
        class Pile(typing.NamedTuple):
            size: int
            def smaller(self): return range(LEAST, self.size)
        class Heap(cgt.Game):
            def start(self): return 1
            def options(self, n): return range(n) if isinstance(n, int) else n.smaller()
    """)

    def solve(least):
        (tmp_path / "n").write_text(least)
        kind = GAMES.find(str(path))
        pile = sys.modules[kind.__module__].Pile(3)
        return cgt.solve(kind(), roots=[1, pile], table=tmp_path / "t").outcome(pile)

    assert solve("0") is cgt.Outcome.WIN
    with pytest.raises(cgt.TableError, match="read LEAST"):
        solve("1")


def test_an_edited_helper_in_another_folder_is_named(run, plugin, heap, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(plugin("TAKE = 1", "elsewhere/far_helper.py").parent)
    words = heap("from far_helper import TAKE", "TAKE")
    run(*words)
    helper = plugin("TAKE = 1 + 1", "elsewhere/far_helper.py")
    del sys.modules["far_helper"]
    result = run(*words)
    assert (result.status, f"{helper} has been edited" in result.err) == (2, True)
    assert "does not fit the rules" in run(*words, "--accept-edit").err
    del sys.modules["far_helper"]


def test_a_cycle_that_bears_the_old_answers_out_is_noticed(run, heap, tmp_path):
    """From 7 the move goes up to 8, which loses; and from 8 down to 7, which wins."""
    words = heap("", "(1 if read() == 1 else -1)")
    run(*words)
    (tmp_path / "n").write_text("2")
    assert "does not fit the rules. Heap has a cycle" in run(*words).err


def test_only_the_user_admits_a_large_table_unchecked(run, heap, tmp_path, monkeypatch):
    monkeypatch.setattr(matching, "MOST_CHECKED", 0)
    words = heap("", "read()")
    run(*words)
    assert "--accept-edit skips that" in run(*words).err
    assert opened_at_once(run(*words, "--accept-edit"))
    (tmp_path / "n").write_text("2")
    assert "does not fit the rules" in run(*words).err


def test_a_value_that_changes_to_no_effect_is_no_obstacle(run, heap, monkeypatch):
    words = heap("import os; NOISE = os.urandom(16)", "(NOISE and 1)")
    assert [run(*words).json["outcome"] for _ in range(2)] == ["loss", "loss"]
    monkeypatch.setattr(matching, "MOST_CHECKED", 0)  # a large table must be vouched for, once
    assert [run(*words, *more).status for more in ([], ["--accept-edit"], [])] == [2, 0, 0]


def test_a_memo_is_no_obstacle(run, heap, tmp_path, monkeypatch):
    monkeypatch.setattr(matching, "MOST_CHECKED", 0)
    words = heap("MEMO = {}", "MEMO.setdefault(n, 1)")
    warm = GAMES.find(str(words[1]))()
    for _ in range(2):
        assert cgt.solve(warm, table=tmp_path / "t").outcome() is cgt.Outcome.LOSS
    assert opened_at_once(run(*words))


SPACE = "def space(self, root): return cgt.spaces.Box(root * 20)"


@pytest.mark.parametrize("changed", ["n", "game.py"])
def test_an_unfinished_table_takes_no_change(run, heap, tmp_path, monkeypatch, changed):
    monkeypatch.setattr(sweep, "LEAST_SHARD", 64)
    words = heap("N = read()", "N", SPACE)
    run(*words)
    whole, table = contents(tmp_path / "t"), Table(tmp_path / "t")
    shards(table.folder)[-1].unlink()
    table.manifest.shards[-1] = None
    table.save()
    before, text = contents(table.folder), (tmp_path / changed).read_text()
    (tmp_path / changed).write_text(text.replace("1", "2", 1) if changed == "n" else text + "#")
    for more in ([], ["--accept-edit"]):
        result = run(*words, *more)
        assert (result.status, "is unfinished" in result.err) == (2, True)
        assert "--accept-edit" not in result.err
    assert contents(table.folder) == before
    (tmp_path / changed).write_text(text)
    assert opened_at_once(run(*words))
    assert contents(table.folder) == whole


def test_a_table_with_no_work_yet_gives_way_to_an_edit(run, heap, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("cgt.solving.runner.solve", interrupt)
        assert run(*heap("", "1")).status == 130
    assert run(*heap("", "2")).json["outcome"] == "win"


# Tables of older releases


def as_an_older_release_left_it(words):
    table, game = Table(words[3]), GAMES.find(str(words[1]))()
    del table.manifest.facts["rules"]
    table.manifest.facts["constants"] = digests(game)
    table.save()


def test_the_old_digests_of_constants_never_change(plugin):
    path = plugin("""
        RULES = {"takes": (1, 2.5, None), "names": frozenset("ab"), "pick": min}
        class Heap(cgt.Game):
            def start(self): return 9
            def options(self, n): return range(n - len(RULES), n)
    """)
    assert digests(GAMES.find(str(path))()) == {
        "RULES": "138ff626932bb1e2",
        "options": "6ca84b6d668b5db1",
    }


@pytest.mark.parametrize("kind", ["a pattern", "the order of a dict"])
def test_an_old_table_that_records_too_little_is_checked_once(run, heap, tmp_path, kind):
    run(*(words := heap(*COVERED[kind])))
    as_an_older_release_left_it(words)
    before = contents(tmp_path / "t")
    assert "by a new solve, as an older cgt made it" in run(*words).err
    assert opened_at_once(run(*words))
    (tmp_path / "n").write_text("2")
    assert "does not fit the rules" in run(*words).err
    assert contents(tmp_path / "t") == before


def test_released_tables_open(run, monkeypatch, tmp_path):
    monkeypatch.undo()
    monkeypatch.setenv("CGT_CACHE_DIR", str(tmp_path))
    for name in ("Everything", "Pairs", "Flat"):
        game = f"{TABLES / 'v2' / 'games.py'}:{name}"
        assert opened_at_once(run("solve", game, "--table", TABLES / "v2" / name.lower()))
    words = ["solve", TABLES / "plugin.py", "--table", TABLES / "plugin"]
    assert "kept no full record of the rules' constants" in run(*words).err
    assert opened_at_once(run(*words))


TWINS = """\
import cgt
class Pair(cgt.Game):
    def start(self): return (3, 3)
    def normalize(self, heaps): return tuple(sorted(heaps))
    def options(self, heaps): return LESS(*heaps)
LESS = lambda a, b: [(n, b) for n in range(a)] + [(a, n) for n in range(b)]
"""


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_to_declare_twins_is_no_edit(run, tmp_path, is_old, encoding, newline):
    words = ["solve", path := tmp_path / "pair.py", "--table", tmp_path / "t"]
    path.write_text(TWINS, encoding, newline=newline)
    run(*words)
    if is_old:
        as_an_older_release_left_it(words)
    declared = TWINS.replace("    def normalize", "    @cgt.symmetric\n    def normalize")
    path.write_text(declared, encoding, newline=newline)
    assert opened_at_once(run(*words))


def test_a_table_does_not_answer_for_a_start_that_has_changed(run, plugin, tmp_path):
    (tmp_path / "n").write_text("21")
    path = plugin("""
        import pathlib
        SIZE = int(pathlib.Path(__file__).with_name("n").read_text())
        class Heap(cgt.Game):
            def start(self): return SIZE
            def options(self, n): return range(max(0, n - 3), n)
    """)
    words = ["solve", path, "--table", tmp_path / "t", "--json"]
    assert run(*words).json["outcome"] == "win"
    (tmp_path / "n").write_text("40")
    refused = run(*words)
    assert (refused.status, "40 is outside" in refused.err) == (2, True)


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        ("K = type('K', (), {'n': read()})", "int('{0.n}'.format(K))"),
        ("K, T = type('K', (), {'n': read()}), '{.n}'", "int(T.format(K))"),
        (
            "import abc\n    class B(abc.ABC): pass\n    B.register([str, int][read() - 1])",
            "1 - isinstance(n, B)",
        ),
    ],
    ids=["format", "template", "register"],
)
def test_a_change_that_no_name_in_the_code_leads_to_is_seen(run, heap, tmp_path, definition, use):
    words = heap(definition, use)
    assert run(*words).json["outcome"] == "loss"
    (tmp_path / "n").write_text("2")
    changed = run(*words)
    assert (changed.status, "does not fit the rules" in changed.err) == (2, True)
