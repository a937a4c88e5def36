import pytest

from claimcourt import ClaimcourtError, Document, Workspace
from claimcourt.corpora.languages import other_language
from claimcourt.corpora.lexical import terms
from claimcourt.corpora.splitting import sentence_spans

SENTENCES = {
    "de": ["Der Leuchtturm wurde am 3. Mai 1874 aus Granit gebaut.", "Die Fähre fährt z. B. sonntags nicht zur Insel."],
    "es": [
        "La Dra. Ruiz dirige el museo del puerto desde 2019.",
        "¿Cuánto cuesta la entrada?",
        "La entrada es gratuita.",
    ],
    "zh": ["港口的鱼市每天早上五点开门。", "市场里不卖牛肉！", "停车场有两百个车位。"],
}
TEXTS = {name: ("" if name == "zh" else " ").join(sentences) for name, sentences in SENTENCES.items()}
DOCUMENTS = [Document(name, text) for name, text in TEXTS.items()]


@pytest.mark.parametrize("language", SENTENCES)
def test_a_language_is_told_and_split_at_its_own_stops(language):
    text = TEXTS[language]
    assert other_language(text) == language
    assert [text[start:end] for start, end in sentence_spans(text)] == SENTENCES[language]


@pytest.mark.parametrize(
    "claim",
    [
        "Angela Merkel visited Baden-Württemberg.",
        "José Martí died in Cuba.",
        "TNF-α activates NF-κB.",
        "北京 is a capital city.",
        "Tides rise.",
        "fc barcelona b beat ue lleida at camp d'esports",
        "dani hernández has 21 goals while álvaro núñez has 19 goals",
        "# league\n| team | ground |\n|---|---|\n| ue lleida | camp d'esports |\n| ce sabadell | nova creu alta |",
    ],
)
def test_foreign_names_leave_a_claim_english(claim):
    assert other_language(claim) is None


def test_chinese_is_indexed_by_characters_and_their_pairs(empty):
    assert terms("鱼市 opens") == ["鱼", "市", "鱼市", "open"]
    empty.ingest(DOCUMENTS)
    assert [empty.search(query, 1)[0].doc_id for query in ("鱼市几点开门", "Fahre", "museos")] == ["zh", "de", "es"]


def test_a_claim_in_another_language_gets_no_guess(town, models, cli, write):
    verdict = town.verify("Der Turm ist aus Granit gebaut.")
    assert (verdict.verdict, verdict.confidence, verdict.flags) == ("NOT_ENOUGH_INFO", 0.25, ["other_language"])
    assert "claimcourt models use multilingual" in verdict.reason
    assert models.readers["base"].seen == []
    assert town.audit(verdict.verdict_id).passed
    assert town.verify(verdict.claim).verdict_id == verdict.verdict_id
    assert "models use multilingual" in cli("verify", write("a.txt", verdict.claim), "-o", "out.csv").stderr
    assert town.decide("Woraus ist der Turm gebaut?", ["Granit", "Holz"]).final_choice_index is None


def test_a_source_in_another_language_is_not_read(empty, models):
    assert "de is not in English" in empty.ingest(DOCUMENTS[0]).warnings[0]
    alone = empty.verify("The Leuchtturm was built in 1874.")
    assert (alone.confidence, alone.flags, models.readers["base"].seen) == (0.25, ["other_language"], [])
    empty.ingest(Document("en", "The Leuchtturm Granit story began in 1874."))
    beside = empty.verify("The Leuchtturm Granit 1874 story.")
    assert (beside.verdict, beside.flags, [one.doc_id for one in beside.evidence]) == (
        "SUPPORTED",
        ["other_language"],
        ["en"],
    )


def test_a_change_of_embedder_is_a_guided_reindex(town, models, cli, write):
    old, version = town.verify("The tower is granite."), town.corpora()[0].version
    write(".claimcourt/config.toml", 'profile = "multilingual"')
    write("a.txt", "The ferry is free.")
    for command in (["verify", "a.txt"], ["ingest", "a.txt"], ["search", "ferry"]):
        assert "Run `claimcourt corpus reindex" in cli(*command, status=2).stderr
    models.embedder.seen.clear()
    assert [cli("corpus", "reindex").stdout[:9] for _ in range(2)] == ["Reindexed", "The corpu"]
    assert (len(models.embedder.seen), town.corpora()[0].version) == (4, version)
    assert Workspace().verify("The ferry is free.").verdict == "REFUTED"
    assert Workspace().audit(old.verdict_id, replay=True).checks[-2].status == "passed"


def test_the_command_that_a_refusal_names_sets_the_profile_and_keeps_other_settings(town, cli, write):
    config = write(
        ".claimcourt/config.toml", '# mine\nProfile = "english"\neffort = "fast"\n\n[seat.scout]\nweight = 2\n'
    )
    Workspace(corpus="other").ingest(DOCUMENTS[0])
    cli("models", "use", "Multilingual")
    assert config.read_text() == 'profile = "multilingual"\n# mine\neffort = "fast"\n\n[seat.scout]\nweight = 2\n'
    assert Workspace(corpus="other").verify("Die Fähre fährt.").verdict == "SUPPORTED"
    assert Workspace().verify("The ferry is free.").verdict == "REFUTED"
    with pytest.raises(ClaimcourtError, match="There is no profile 'french'"):
        Workspace().use_profile("french")


def test_an_interrupted_reindex_leaves_the_corpus_as_it_was(town, write):
    def interrupt():
        raise KeyboardInterrupt

    write(".claimcourt/config.toml", 'profile = "multilingual"')
    with pytest.raises(KeyboardInterrupt):
        Workspace().reindex(progress=interrupt)
    with pytest.raises(ClaimcourtError, match='Or set profile = "english" again'):
        Workspace().search("tower")
    assert town.search("tower")[0].doc_id == "tower"


@pytest.mark.models
def test_the_multilingual_profile_reads_each_language_with_exact_quotations(write):
    expected = {
        "Der Leuchtturm besteht aus Granit.": ("SUPPORTED", "de"),
        "Die Fähre fährt sonntags zur Insel.": ("REFUTED", "de"),
        "Ruiz es la directora del museo.": ("SUPPORTED", "es"),
        "鱼市早上五点开门。": ("SUPPORTED", "zh"),
    }
    write(".claimcourt/config.toml", 'profile = "multilingual"')
    with Workspace() as workspace:
        assert workspace.ingest(DOCUMENTS).warnings == []
        for verdict in workspace.verify_many(expected, debate=False):
            best = verdict.evidence[0]
            assert (verdict.verdict, best.doc_id) == expected[verdict.claim]
            assert all(TEXTS[best.doc_id][quote.start : quote.end] == quote.text for quote in best.quotes)
