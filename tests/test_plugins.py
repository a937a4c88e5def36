import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from claimcourt import Document, Seat, Workspace
from claimcourt.corpora.formats.suffixes import FORMATS
from claimcourt.errors import InputError, PluginError
from claimcourt.pipeline.court.protocols import PROTOCOLS
from claimcourt.pipeline.models.readers import INSTALLED_READERS
from claimcourt.retrievers.sources import SOURCES

EXAMPLE = Path(__file__).parents[1] / "examples" / "plugin"
CLAIM = "The tower is granite."
READER = """
class Fixed:
    identity, max_tokens, seen = {identity!r}, {tokens}, []
    def __init__(self, hardware, profile): pass
    def read(self, pairs):
        self.seen += pairs
        return {answer}
"""


def reader(
    answer="[(0, 1, 0) if ' not ' in claim else (1, 0, 0) for _, claim in pairs]", identity="weights 1", tokens=512
):
    return READER.format(answer=answer, identity=identity, tokens=tokens)


@pytest.fixture(autouse=True)
def forget(models):
    """As a new process would."""

    def again():
        for registry in (FORMATS, INSTALLED_READERS, PROTOCOLS, SOURCES):
            vars(registry).pop("all", None)
        sys.modules.pop("acme", None)
        models._plugins.clear()

    again()
    yield again
    again()


@pytest.fixture
def install(write, monkeypatch, tmp_path, forget):
    """The package acme, as pip would leave it."""

    def package(code, version="1.0", **groups):
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        points = (f"[claimcourt.{group}]\n" + "\n".join(lines.split()) for group, lines in groups.items())
        write("site/acme.py", f"from claimcourt.plugins import *\n{code}\n")
        write("site/acme.dist-info/METADATA", f"Name: acme\nVersion: {version}\n")
        write("site/acme.dist-info/entry_points.txt", "\n".join(points))
        monkeypatch.syspath_prepend(tmp_path / "site")
        forget()

    return package


def replay(workspace, verdict):
    [check] = [one for one in workspace.audit(verdict.verdict_id, replay=True).checks if one.name == "replay"]
    return check.status, check.detail


def test_the_example_installs_reads_its_format_rules_and_replays(empty, cli, entries, tmp_path, monkeypatch, forget):
    assert (
        sum(len((EXAMPLE / name).read_text().splitlines()) for name in ("claimcourt_subtitles.py", "pyproject.toml"))
        < 60
    )
    pip = "-m pip install -q --no-deps --no-build-isolation --no-index --disable-pip-version-check --target site"
    subprocess.run([sys.executable, *pip.split(), shutil.copytree(EXAMPLE, tmp_path / "plugin")], check=True)
    with monkeypatch.context() as installed:
        installed.syspath_prepend(tmp_path / "site")
        cli("ingest", "plugin/meeting.srt")
        claim = "The north pier is safe for heavy vehicles."
        said = cli("verify", "--claim", claim, "--seats", "verbatim").output
        assert "REFUTED" in said and "00:12:31" in said
        verdict = empty.verify(claim, seats="verbatim")
        [header], [source] = entries(empty, verdict, "header"), entries(empty, verdict, "source")
        [seat] = header["settings"]["seats"]
        assert seat["plugin"] == source["plugin"] == "claimcourt-subtitles 1.0"
        assert (seat["reader"], seat["identity"], seat["max_tokens"]) == ("verbatim", "rules 1", 4096)
        assert replay(empty, verdict)[0] == "passed"
    forget()
    status, detail = replay(empty, verdict)
    assert status == "skipped" and "'verbatim' from claimcourt-subtitles 1.0" in detail


def test_a_reader_is_seated_by_name_as_a_seat_and_in_the_config(town, install, entries, write):
    install(reader(), readers="My_Reader=acme:Fixed")
    verdicts = [town.verify(CLAIM, seats=seats) for seats in ("my_reader, scout", [Seat("x", reader="my-reader")])]
    write(".claimcourt/config.toml", '[seat.own]\nreader = "my-reader"\n')
    with Workspace() as configured:
        verdicts.append(configured.verify(CLAIM))
    assert [entries(town, one, "reading")[0]["seat"] for one in verdicts] == ["my-reader", "x", "own"]
    assert {one.verdict for one in verdicts} == {"SUPPORTED"}
    with pytest.raises(InputError, match=r"There is no seat 'base'.*literalist, my-reader"):
        town.verify(CLAIM, seats="base")


def test_new_weights_are_read_afresh_and_not_replayed_as_the_old(town, install):
    install(reader(), readers="fixed=acme:Fixed")
    before = town.verify(CLAIM, seats="fixed")
    install(reader("[(0, 1, 0) for _ in pairs]"), readers="fixed=acme:Fixed")
    assert replay(town, before)[0] == "failed"
    install(reader("[(0, 1, 0) for _ in pairs]", "weights 2"), readers="fixed=acme:Fixed")
    assert (before.verdict, town.verify(CLAIM, seats="fixed").verdict) == ("SUPPORTED", "REFUTED")
    assert replay(town, before)[0] == "skipped"


def test_a_long_text_reaches_a_reader_in_windows_and_the_decisive_one_texts(empty, install):
    answer = '[(1, 0, 0) if "granite" in t and " not " not in c else (0, 0, 1) for t, c in pairs]'
    install(reader(answer, tokens=48), readers="f=acme:Fixed")
    empty.ingest([Document("tower", f"The tower, {'so old and so tall, ' * 12}is granite.")])
    assert empty.verify(CLAIM, seats="f").verdict == "SUPPORTED"
    lengths = [len(f"{text} {claim}".split()) for text, claim in sys.modules["acme"].Fixed.seen]
    assert len(lengths) > 1 and max(lengths) <= 48


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (reader("1 / 0"), "to read: ZeroDivisionError"),
        (reader("None"), "to read: TypeError"),
        (reader("[]"), "gave 0 answers"),
        *(
            (reader(f"[{row} for _ in pairs]"), "not three probabilities that sum to one")
            for row in ("(0.5, 0.5)", "(0.9, 0.9, 0.9)", "(2, -1, 0)", "(1, float('nan'), 0)")
        ),
        (reader(identity=None), "to start: its `identity`"),
        (reader(tokens=8), "no room for evidence"),
    ],
    ids=range(9),
)
def test_a_reader_that_raises_or_returns_nonsense_is_named(town, install, code, said):
    install(code, readers="fixed=acme:Fixed")
    with pytest.raises(PluginError, match=f"The reader 'fixed' from acme 1.0 failed .*{said}"):
        town.verify(CLAIM, seats="fixed")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("return 'text'", "should return an ExtractedText"),
        ("e = ExtractedText('Words.'); e.places = [Place(99)]; return e", "places should be in order"),
        ("e = ExtractedText('Words.'); e.places = [Place(0, heading=5)]; return e", "types that Place declares"),
    ],
)
def test_a_format_that_raises_or_returns_nonsense_fails_only_its_file(empty, install, write, body, said):
    install(f"def read(path, encoding): {body}", formats="log=acme:read")
    report = empty.ingest([write("a.LOG", "Words."), write("b.txt", CLAIM)])
    [failure] = report.failures
    assert report.added == 1 and "The format 'log' from acme 1.0 failed on a.LOG" in failure and said in failure


def test_a_file_is_read_again_only_by_a_new_version_of_its_format(empty, install, write):
    path, texts = write("a.log", "Words."), []
    for version, text in (("1.0", "One."), ("1.0", "Two."), ("1.1", "Three.")):
        install(f"def read(path, encoding): return ExtractedText({text!r})", version, formats="log=acme:read")
        empty.ingest(path)
        texts.append(empty.document("a.log").text)
    assert texts == ["One.", "One.", "Three."]


SECOND_LOOK = """
def hold(steps):
    turns = [Turn(1, seat, "juror") for seat in steps.debate.seats]
    steps.search(turns[-1], "contra")
    steps.speak(turns, "revise")
    steps.close(1, "limit")
"""


def test_a_protocol_holds_the_debate_and_is_named_in_the_header(town, install, cli, entries):
    install(SECOND_LOOK, protocols="second-look=acme:hold")
    assert "SUPPORTED" in cli("verify", "--claim", CLAIM, "--protocol", "Second_Look", "--seats", "3").output
    verdict = town.verify(CLAIM, protocol="second-look", seats=3)
    [header] = entries(town, verdict, "header")
    assert (header["protocol"], header["protocol_plugin"]) == ("second-look", "acme 1.0")
    assert [move["seat"] for move in entries(town, verdict, "argue") if move["role"] == "juror"] == [
        "scout",
        "scholar",
        "sceptic",
    ]
    assert "free, second-look" in cli("verify", "--claim", CLAIM, "--protocol", "duel", status=2).output


@pytest.mark.parametrize(("body", "said"), [("1 / 0", "ZeroDivisionError"), ("pass", "should end with `steps.close`")])
def test_a_protocol_that_raises_or_never_closes_is_named(town, install, body, said):
    install(f"def hold(steps): {body}", protocols="own=acme:hold")
    with pytest.raises(PluginError, match=f"The protocol 'own' from acme 1.0 failed in a debate: .*{said}"):
        town.verify(CLAIM, protocol="own")


def test_a_reader_s_fault_is_not_laid_on_the_protocol(town, install):
    install(SECOND_LOOK + reader("1 / 0"), protocols="own=acme:hold", readers="fixed=acme:Fixed")
    with pytest.raises(PluginError, match=r"^The reader 'fixed'"):
        town.verify(CLAIM, protocol="own", seats="scout, fixed")


@pytest.mark.parametrize("code", ["import missing_module", "raise SystemExit(3)", "thing = 5"])
def test_a_plugin_that_fails_to_load_is_named_and_stops_nothing_else(install, cli, write, code):
    install(code, formats="log=acme:thing", readers="own=acme:thing", protocols="own=acme:thing")
    said = cli("ingest", write("a.txt", CLAIM)).output + cli("verify", "--claim", CLAIM).output
    for named in ("format 'log'", "reader 'own'", "protocol 'own'"):
        assert said.count(f"The {named} from acme 1.0 failed to load") == 1
    assert "SUPPORTED" in said


def test_a_plugin_can_t_take_a_built_in_s_name_or_change_a_record_that_doesn_t_use_it(
    town, install, cli, write, entries
):
    before = town.verify(CLAIM)
    install(
        "def thing(*_): 1 / 0",
        formats="TXT=acme:thing csv=acme:thing log=acme:thing",
        readers="base=acme:thing scout=acme:thing own=acme:thing",
        protocols="rotating=acme:thing own=acme:thing",
    )
    said = cli("verify", "--claim", CLAIM).output + cli("ingest", write("a.txt", CLAIM)).output
    assert said.count("that name is taken by a built-in") == 5 and before.verdict_id in said
    assert "plugin" not in str(entries(town, before, "header") + entries(town, before, "source"))


def test_damaged_metadata_leaves_the_built_ins_working(install, cli, write):
    install("", formats="no-equals-sign")
    said = cli("ingest", write("a.txt", CLAIM)).output + cli("verify", "--claim", CLAIM).output
    assert "Can't search the installed packages" in said and "SUPPORTED" in said


def test_help_and_audit_search_no_packages(town, cli, forget):
    verdict = town.verify(CLAIM)
    forget()
    cli("verify", "--help")
    cli("audit", verdict.verdict_id)
    assert not any("all" in vars(registry) for registry in (FORMATS, INSTALLED_READERS, PROTOCOLS))


SOURCE = """
class Notes:
    url = None
    def __init__(self, key): self.key = key
    def search(self, query, web):
        yield {found}
"""


def test_a_source_settles_a_claim_and_its_settings_stay_out_of_the_record(empty, install, write, entries):
    install(SOURCE.format(found=f"Document('note-1', {CLAIM!r})"), sources="notes=acme:Notes")
    write(".claimcourt/config.toml", '[source.notes]\nkey = "s3cret"')
    verdict = empty.verify(CLAIM, outside="notes")
    [header] = entries(empty, verdict, "header")
    assert (verdict.verdict, verdict.evidence[0].trust) == ("SUPPORTED", "low")
    assert header["outside"]["services"][0]["plugin"] == "acme 1.0"
    assert "s3cret" not in str(header)


@pytest.mark.parametrize(("found", "said"), [("1 / 0", "ZeroDivisionError"), ("'A snippet.'", "should give Documents")])
def test_a_source_that_breaks_its_contract_is_named(empty, install, write, found, said):
    install(SOURCE.format(found=found), sources="notes=acme:Notes")
    write(".claimcourt/config.toml", '[source.notes]\nkey = "x"')
    [verdict] = empty.verify_many([CLAIM], outside="notes")
    assert all(words in verdict.error for words in ("The source notes failed", "acme", said))
