"""Pretrained encoders and DebiasedBERT, with real training loops on a tiny model."""

import shutil

import numpy as np
import pandas as pd
import pytest

from edufair_core import InputError, audit, compare
from edufair_core.analyses.compare.leaderboard import Row
from edufair_core.analyses.compare.section import COMPARISON
from edufair_core.data.examples.forum import simulated_forum
from edufair_core.data.table import Table
from edufair_core.debias.before.debiased_bert import DebiasedBert, select
from edufair_core.debias.recipe import Recipe
from edufair_core.modelling.encoders import hub
from edufair_core.modelling.encoders.pretrained import Pretrained
from edufair_core.modelling.folds import study_splits
from edufair_core.modelling.saved.file import parse_model
from edufair_core.modelling.scores import CrossFit
from edufair_core.modelling.trainer import Training
from edufair_core.prepare.handover import build_cohort
from edufair_core.runtime.progress import CancelledError, Progress
from tests.support.simulated import FORUM, POSTS, calls_to, cohort_of

TUNING = {"debiased-bert": {"steps": 6, "rounds": 3, "rate": 0.01, "seed_texts": 20}}


@pytest.fixture(scope="module")
def study(tiny_bert):
    return POSTS.updated(encoder=tiny_bert, debias_settings=TUNING)


def test_an_embedding_is_the_mean_of_the_last_layer_whatever_shares_its_batch(study):
    from transformers import AutoModel, AutoTokenizer

    texts = ["Dear all, why does variance matter?", "Ta.", "variance " * 50_000, "数学 题目", ""]
    table = FORUM.assign(Post=texts + list(FORUM["Post"][5:]))
    encoded = Pretrained.named(study.encoder, 256).encode(cohort_of(table, study).texts, Progress())
    tokenizer, model = (kind.from_pretrained(study.encoder) for kind in (AutoTokenizer, AutoModel))
    for text, vector in zip(texts[:4], encoded.vectors, strict=False):
        alone = model(**tokenizer(text, truncation=True, max_length=64, return_tensors="pt"))
        np.testing.assert_allclose(vector, alone[0][0].mean(0).detach(), atol=1e-5)
    assert np.isnan(encoded.vectors[4]).all()
    assert f"1 of {len(table)} texts are cut off after 62 tokens" in encoded.notices[0]
    assert "cannot read much of 1 texts" in encoded.notices[1]


def test_a_frozen_encoder_runs_once_and_a_tuned_one_once_for_each_fold(study, monkeypatch):
    encoded = calls_to(monkeypatch, Pretrained, "encode")
    tuned, cohort = calls_to(monkeypatch, DebiasedBert, "tune"), cohort_of(FORUM, study)
    splits = study_splits(cohort, study)[:2]
    for methods in ([], ["embedding-projection"], ["group-cutoffs"]):
        CrossFit(cohort, study, splits, Progress()).scores(Recipe.of(study, methods))
    assert len(encoded) == 1
    for others, share in (([], 0.2), (["massaging", "group-cutoffs"], 0.4)):
        own = study.updated(flag_share=share)
        CrossFit(cohort, own, splits, Progress()).scores(Recipe.of(own, ["debiased-bert", *others]))
    assert len(tuned) == 2


@pytest.mark.parametrize("seed", range(3))
def test_a_selection_meets_its_quotas_and_both_conditions(seed):
    rng = np.random.default_rng(seed)
    (task, doubt), group = rng.random((2, 900)), rng.choice(3, 900, p=[0.6, 0.3, 0.1])
    fits = (task > np.median(task)) & (doubt < np.median(doubt))
    for quota in (5, 500):
        chosen = select(task, doubt, group, 3, quota)
        assert fits[chosen].all()
        assert len(set(chosen)) == len(chosen)
        assert set(np.bincount(group[chosen])) == {min(quota, np.bincount(group[fits]).min())}


@pytest.mark.parametrize("with_pool", [False, True])
def test_training_is_balanced_spares_evaluated_texts_and_keeps_the_best_round(
    study, monkeypatch, with_pool
):
    table = FORUM.drop_duplicates("Post")
    further = simulated_forum(300, seed=1).drop_duplicates("Post")
    # The pool holds every evaluated text, and further texts of the evaluated students.
    pool = pd.concat([table.assign(**{"Student id": ""}), further]).drop_duplicates("Post")
    cohort = build_cohort(Table(table).along_with(pool=pool if with_pool else None), study)
    split, rounds, original = study_splits(cohort, study)[0], [], DebiasedBert.rounds
    monkeypatch.setattr(
        DebiasedBert, "rounds", lambda *a: (rounds.extend(original(*a)), iter(rounds))[1]
    )
    parts, recipe = (
        calls_to(monkeypatch, DebiasedBert, "parts"),
        Recipe.of(study, ["debiased-bert"]),
    )
    kept = Training(cohort, study, recipe.steps, split.train, Progress()).encodings["Post"].encoder
    trained = [text for found in rounds for text in found.texts]
    assert len(rounds) == 4
    assert len(set(trained)) == len(trained) > 30
    source, held = (pool if with_pool else table).set_index("Post"), table.iloc[split.test]
    for found in rounds[1:]:
        counts = source.loc[list(found.texts), "First language"].value_counts()
        assert counts.tolist() == [len(found.texts) // 2] * 2
    checked = table.iloc[split.train[DebiasedBert.parts(*parts[0]).checked]]
    assert not set(trained) & {*held["Post"], *checked["Post"]}
    assert not source.loc[trained, "Student id"].isin(held["Student id"]).any()
    assert bool(set(trained) - set(table["Post"])) == with_pool
    best = min(rounds, key=lambda found: found.probe_auc)
    assert kept.retrained is best.weights
    assert not np.allclose(rounds[1].weights[0][1], rounds[3].weights[0][1])


def test_masked_training_has_the_librarys_loss_lowers_it_and_moves_only_the_last_layer(study):
    from edufair_core.modelling.encoders.transformer import MaskedTraining

    frozen, texts = Pretrained.named(study.encoder, 64), list(FORUM["Post"][:32])
    transformer = frozen.load(for_training=True)
    before = {name: p.clone() for name, p in transformer.model.named_parameters()}
    training = MaskedTraining(transformer, 1, 0.01, 0)
    batch = training.masker([{"input_ids": ids} for ids in transformer.tokenizer(texts).input_ids])
    assert 0.08 < (batch.labels != -100).sum() / batch.attention_mask.sum() < 0.2

    def loss():
        return transformer.masked_loss(texts, lambda _: type(batch)(dict(batch))).item()

    assert (first := loss()) == pytest.approx(transformer.model(**batch).loss.item(), rel=1e-5)
    for _ in range(25):
        training.step(texts)
    assert loss() < first - 0.05
    moved = [name for name, p in transformer.model.named_parameters() if not p.equal(before[name])]
    assert moved
    assert all("layer.1." in name for name in moved)


def test_retrained_weights_are_saved_and_score_new_texts(study, monkeypatch):
    original = DebiasedBert.rounds
    monkeypatch.setattr(DebiasedBert, "rounds", lambda *a: iter(list(original(*a))[-1:]))
    study = study.updated(validation="holdout", debias=["debiased-bert"])
    result, rows = audit(FORUM, study), np.arange(len(FORUM))
    assert not result.main.final.scores.same_as(result.main.original.scores)
    np.testing.assert_array_equal(
        audit(FORUM, study).main.final.scores.score, result.main.final.scores.score
    )
    model, recipe = parse_model(result.to_model(), "model"), Recipe.of(study)
    training = Training(result.main.final.cohort, study, recipe.steps, rows, Progress())
    expected = training.finished(recipe)[0].predict(training.inputs(rows))[0]
    assert model.pretrained.retrained
    np.testing.assert_allclose(model.predict(FORUM[:9]).table["score"], expected[:9], atol=1e-4)


def test_the_slow_method_joins_a_comparison_and_its_recipes(study, monkeypatch):
    monkeypatch.setattr(Row, "is_acceptable", lambda row, loss: row.ran)
    study = study.updated(validation="holdout", combine=True, max_auc_loss=0.5)
    found = compare(FORUM, study, methods=["debiased-bert", "independence"], jobs=2).results.of(
        COMPARISON
    )
    assert "debiased-bert+independence" in [row.recipe.id for row in found.rows if row.ran]


def test_it_tells_the_time_left_and_stops_when_cancelled(study):
    class Impatient(Progress):
        def tell(self, detail):
            super().tell(detail)
            if detail.startswith("DebiasedBERT"):
                self.cancelled.set()

    with pytest.raises(CancelledError):
        audit(FORUM, study.updated(debias=["debiased-bert"]), progress=(progress := Impatient()))
    assert progress.detail.endswith("left.")


def test_unusable_encoders_are_refused_with_the_cause(study, tmp_path):
    from transformers import AutoModel

    def refused(message, **changes):
        with pytest.raises(InputError, match=message):
            audit(FORUM, study.updated(encoder=str(tmp_path), **changes))

    refused("holds no encoder")
    shutil.copytree(study.encoder, tmp_path, dirs_exist_ok=True)
    model = parse_model(audit(FORUM, study.updated(encoder=str(tmp_path))).to_model(), "model")
    AutoModel.from_pretrained(study.encoder).save_pretrained(tmp_path)
    refused("guesses masked words", debias=["debiased-bert"])
    with pytest.raises(InputError, match="has changed"):
        model.predict(FORUM)
    (tmp_path / "model.safetensors").write_bytes(b"cut off")
    refused("cannot be loaded")


def test_a_download_is_announced_with_its_size_and_a_folder_needs_none(
    study, monkeypatch, tmp_path
):
    import huggingface_hub

    asked = []

    def snapshot(name, local_files_only=False, dry_run=False, allow_patterns=(), revision=None):
        if local_files_only:
            raise FileNotFoundError
        asked.append((name, dry_run, allow_patterns[-1]))
        return [type("File", (), {"file_size": 268_000_000, "will_download": True})]

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot)
    files = ["pytorch_model.bin", "model.safetensors"]
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda *_, **__: files)
    assert hub.download_notice(study.encoder) is None
    assert "(268 MB) will be downloaded" in hub.download_notice("distilbert-base-uncased")
    assert asked == [("distilbert/distilbert-base-uncased", True, "model*.safetensors*")]
