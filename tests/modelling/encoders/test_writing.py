"""Models that read writing or ready-made embeddings. None of this needs torch."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.real_data import ESSAYS
from edufair_core import InputError, audit, compare, read_table
from edufair_core.analyses.compare.comparison import usual_methods
from edufair_core.analyses.compare.section import COMPARISON
from edufair_core.cli.main import main
from edufair_core.debias.recipe import Recipe
from edufair_core.modelling.encoders.tfidf import Tfidf
from edufair_core.modelling.encoders.words import words_of
from edufair_core.modelling.folds import study_splits
from edufair_core.modelling.saved.file import parse_model
from edufair_core.modelling.scores import CrossFit, baseline_scores
from edufair_core.modelling.trainer import Training
from edufair_core.prepare.handover import build_cohort
from edufair_core.runtime.progress import Progress
from tests.support.simulated import FORUM, POSTS, TRAINED, calls_to, cohort_of, stereotyped


def auc(result):
    return result.main.final.overall.figures["auc"].value


@pytest.mark.slow
def test_the_essays_grade_is_predicted_from_the_text_alone(shared):
    result = audit(read_table(ESSAYS[0]), ESSAYS[1].updated(resamples=50))
    assert result.main.original.cohort.feature_names == ["full_text"]
    assert 0.80 <= auc(result) < 0.85


def test_the_encoder_is_tfidf_with_the_leading_singular_vectors():
    cohort, rows = cohort_of(FORUM, POSTS), np.arange(len(FORUM))
    encoder = Tfidf.fit(cohort.texts, rows, cohort.student, 0)
    reference = TfidfVectorizer(analyzer=words_of, vocabulary=encoder.words, sublinear_tf=True)
    x, vectors = (
        reference.fit_transform(FORUM["Post"]),
        encoder.encode(cohort.texts, Progress()).vectors,
    )
    np.testing.assert_allclose(vectors, x @ encoder.components.T, atol=1e-5)
    values = np.linalg.svd(x.toarray(), compute_uv=False)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=0)[:20], values[:20], rtol=1e-3)


def test_evaluated_texts_never_shape_the_encoder():
    split = study_splits(cohort_of(FORUM, POSTS), POSTS)[0]
    changed = FORUM.copy()
    changed.loc[split.test, "Post"] = "zebra variance variance"
    one, other = (
        Training(cohort_of(table, POSTS), POSTS, (), split.train, Progress()).encodings["Post"]
        for table in (FORUM, changed)
    )
    assert one.encoder.words == other.encoder.words
    np.testing.assert_allclose(one.vectors[split.train], other.vectors[split.train], atol=1e-6)


def test_debiasers_and_new_groups_reuse_each_folds_encoder(monkeypatch):
    fits, cohort = calls_to(monkeypatch, Tfidf, "fit"), cohort_of(FORUM, POSTS)
    folds = CrossFit(cohort, POSTS, study_splits(cohort, POSTS), Progress())
    for methods in ([], ["embedding-projection", "smote-joint", "group-cutoffs"]):
        folds.scores(Recipe.of(POSTS, methods))
    regrouped = POSTS.updated(groups=["Gender"], model="lightgbm")
    baseline_scores(build_cohort(cohort.table, regrouped), regrouped, Progress())
    assert len(fits) == 5


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t  PANIC?", ["don't", "panic", "?"]),
        ("\uff26ull café cafe\u0301", ["full", "café", "café"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("مَرحبا بك", ["مَرحبا", "بك"]),
        ("数学题ok很", ["数学", "学题", "ok", "很"]),
    ],
)
def test_words_are_found_in_any_script(text, words):
    assert words_of(text) == words


def test_writing_without_spaces_is_learned_as_well_as_english():
    words = sorted({word for post in FORUM["Post"] for word in words_of(post)})
    sign = {word: chr(0x4E00 + 2 * n) + chr(0x4E01 + 2 * n) for n, word in enumerate(words)}
    unspaced = FORUM.assign(Post=["".join(map(sign.get, words_of(post))) for post in FORUM["Post"]])
    assert auc(audit(unspaced, POSTS)) > auc(audit(FORUM, POSTS)) - 0.04 > 0.7


def test_empty_and_very_long_texts_survive_a_file(tmp_path):
    table = FORUM.copy()
    table.loc[:19, "Post"] = ["", "  ", None, "\n"] * 5
    table.loc[20, "Post"] = 'Why does "variance" matter,\nreally? ' * 30_000
    table.to_csv(tmp_path / "posts.csv", index=False)
    direct, read = audit(table, POSTS), audit(read_table(tmp_path / "posts.csv"), POSTS)
    np.testing.assert_allclose(direct.main.final.scores.score, read.main.final.scores.score)
    assert any('20 rows have no "Post"' in sentence for sentence in read.findings)
    assert read.main.final.overall.n == len(table)
    assert 0.5 < read.main.final.scores.score[20] < 1
    assert len(np.unique(read.main.final.scores.score[:20].round(9))) <= 5


@pytest.mark.slow
def test_a_text_listed_once_for_each_rater_is_never_scored_by_a_model_that_saw_it():
    once = FORUM[FORUM["Post"].str.len() > 50].drop_duplicates("Post").drop(columns="Student id")
    study = POSTS.updated(id=None, model="random-forest")
    alone, thrice = audit(once, study), audit(pd.concat([once] * 3), study)
    assert auc(thrice) < auc(alone) + 0.03
    assert thrice.main.final.overall.sample.students == len(once)


def test_each_class_of_a_text_model_has_its_words():
    table = FORUM.assign(
        Subject=FORUM["Subject"].mask(FORUM["Post"].str.contains("Cheers"), "chat")
    )
    words = audit(table, POSTS.updated(positive=()), explain=True).to_dict()["explanation"]["words"]
    assert next(iter(words["chat"])) == "cheers"


def test_other_columns_join_the_text_only_when_asked():
    table = FORUM.assign(likes=np.arange(len(FORUM)) % 7, week=np.arange(len(FORUM)) % 3)
    for choice, names in [
        ({}, []),
        ({"features": ["likes", "Post"]}, ["likes"]),
        ({"with_columns": True}, ["likes", "week"]),
        ({"with_columns": True, "exclude": ["likes"]}, ["week"]),
    ]:
        assert cohort_of(table, POSTS, **choice).feature_names == [*names, "Post"]


@pytest.fixture(scope="module")
def embedded():
    table = stereotyped(500, (0.3, 0.4, 0.5))
    return table.rename(columns={f"x{n}": f"emb_{n}" for n in (1, 2, 3)}).assign(
        emb_4=np.arange(500) % 5
    )


def test_embeddings_give_the_same_scores_in_every_layout(embedded):
    vectors, rest = embedded.filter(like="emb_").to_numpy(), embedded[["g", "y"]]
    layouts = (
        embedded,
        rest.assign(emb=list(vectors)),
        rest.assign(emb=list(map(str, vectors.tolist()))),
    )
    first, *others = (audit(table, TRAINED.updated(embedding="emb")) for table in layouts)
    assert auc(first) > 0.8
    for other in others:
        np.testing.assert_allclose(other.main.final.scores.score, first.main.final.scores.score)
    model = parse_model(first.to_model(), "model")
    assert model.predict(embedded.iloc[:, ::-1]).table.equals(model.predict(embedded).table)


def test_projection_makes_weighted_group_means_coincide_and_leaves_columns_alone(embedded):
    table = embedded.assign(w=np.arange(500) % 3 + 1, plain=embedded["emb_2"] * 2)
    study = TRAINED.updated(embedding="emb_", weight="w", with_columns=True)
    cohort, rows = cohort_of(table, study), np.arange(500)
    recipe = Recipe.of(study, ["embedding-projection"])
    training = Training(cohort, study, recipe.steps, rows, Progress())
    pipeline, inputs = training.finished(recipe)[0], training.inputs(rows)
    x, before = pipeline.encode(inputs), pipeline.encoder.transform(inputs.features, inputs.vectors)
    means = [np.average(x[table.g == g, 1:], 0, table.w[table.g == g]) for g in range(3)]
    np.testing.assert_allclose(means[1:], [means[0]] * 2, atol=1e-10)
    np.testing.assert_array_equal(x[:, 0], before[:, 0])
    assert np.linalg.matrix_rank(x - before, 1e-8) == 2
    assert not recipe.needs_group


@pytest.fixture(scope="module")
def explained():
    study = POSTS.updated(debias=["embedding-projection"])
    return audit(FORUM, study, explain=True, sources=True)


@pytest.mark.slow
def test_the_probe_finds_the_planted_group_only_and_projection_weakens_it(explained):
    found = explained.to_dict()
    assert found["diagnosis"]["First language"]["embedding"]["found"]
    assert not found["diagnosis"]["Gender"]["embedding"]["found"]
    probe = found["first_phase"]["probe"]
    assert probe["after"]["value"] < probe["before"]["value"] - 0.05


@pytest.mark.slow
def test_the_words_that_were_planted_are_found(explained, pdf_text):
    words = explained.to_dict()["explanation"]["words"]
    pushes, telling = words["pushes"], words["groups"]["First language"]["multilingual students"]
    assert words["fidelity"] > 0.9
    topics = {"variance", "regression", "outliers", "correlation", "median"}
    assert any(pushes.get(word, 0) > 0 for word in topics)
    assert not any(pushes.get(word, 0) < 0 for word in topics)
    formal = FORUM[FORUM["First language"].str.startswith("multi")].groupby("Student id")["Post"]
    assert telling["dear"][0] == pytest.approx(formal.sum().str.contains("Dear").mean())
    assert not any(words["groups"]["Gender"].values())
    text = pdf_text(explained.to_pdf())
    assert "A map of what the model reads" in text
    assert "Words that give the group away" in text


def test_a_word_of_few_students_reaches_no_report_or_model():
    table = FORUM.copy()
    table.loc[table["Student id"] <= "SIM-00004", "Post"] += " Quillfeather" * 9
    result = audit(table, POSTS, explain=True)
    assert "quillfeather" not in (result.to_json() + result.to_model().decode()).lower()


def test_a_saved_model_scores_new_texts_as_it_was_fitted(explained):
    model, cohort = parse_model(explained.to_model(), "model"), explained.main.final.cohort
    recipe, rows = Recipe.of(explained.main.final.study), np.arange(len(FORUM))
    training = Training(cohort, POSTS, recipe.steps, rows, Progress())
    expected = training.finished(recipe)[0].predict(training.inputs(rows))[0]
    found = model.predict(pd.DataFrame({"Post": [FORUM["Post"][7], "", "Где зачёт"]}))
    assert found.table["score"][0] == pytest.approx(expected[7], abs=1e-5)
    assert found.table["flagged"].isna().tolist() == [False, True, False]
    assert any("no word that is common" in notice for notice in found.notices)


@pytest.mark.slow
def test_the_comparison_and_its_search_include_the_quick_method_only():
    methods = ["embedding-projection", "independence"]
    found = compare(FORUM, POSTS.updated(combine=True, max_auc_loss=0.2), methods=methods, jobs=2)
    ran = [row.recipe.id for row in found.results.of(COMPARISON).rows]
    assert ran == [*methods, "+".join(methods)]
    cohort = found.main.original.cohort
    assert usual_methods(cohort, POSTS)[0] == "embedding-projection"
    assert usual_methods(cohort, POSTS.updated(slow_methods=True))[0] == "debiased-bert"
    assert len(usual_methods(cohort_of(stereotyped(200)), TRAINED)) == 30


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": "n"}, "holds no text"),
        ({"text": "Subject"}, "is the outcome"),
        ({"text": "unique"}, "No word"),
        ({"embedding": "Post"}, "Data row 1 .* list of numbers"),
        ({"embedding": "vec"}, "no numbered ones"),
        ({"score": "n"}, "trained here"),
        ({"debias": ["debiased-bert"]}, "pretrained text encoder"),
        ({"text": None, "debias": ["embedding-projection"]}, "needs writing"),
    ],
)
def test_mistakes_are_named(change, message):
    number = np.arange(len(FORUM))
    with pytest.raises(InputError, match=message):
        audit(FORUM.assign(n=number % 9, unique=[f"w{n}" for n in number]), POSTS.updated(**change))


@pytest.mark.slow
def test_without_the_extra_text_works_and_an_encoder_says_how_to_install_it(tmp_path):
    FORUM.to_csv(tmp_path / "posts.csv", index=False)
    (tmp_path / "study.toml").write_text(POSTS.to_toml())
    script = """
import sys
sys.modules.update(dict.fromkeys(["transformers", "huggingface_hub"]))
from edufair_core.cli.main import main
usual = "audit posts.csv --study study.toml --json out.json".split()
print(main(usual), main([*usual, "--encoder", "distilbert-base-uncased"]), "torch" in sys.modules)
"""
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stdout.split()[-3:] == ["0", "2", "False"]
    assert '".[deep]"' in run.stderr
    assert (
        "TF-IDF"
        in json.loads((tmp_path / "out.json").read_text())["first_phase"]["encoders"]["Post"]
    )


@pytest.mark.slow
def test_the_command_saves_and_uses_a_text_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FORUM.to_csv("posts.csv", index=False)
    options = ["--outcome", "Subject", "--positive", "course content", "--group", "Gender"]
    assert main(["audit", "posts.csv", *options, "--text", "Post", "--save-model", "m.json"]) == 0
    assert main(["predict", "m.json", "posts.csv", "--out", "out.csv"]) == 0
    right = pd.read_csv("out.csv")["flagged"] == (FORUM["Subject"] == "course content")
    assert right.mean() > 0.75
