"""Reading an activity log, and the models that learn from one."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from edufair_core import InputError, Study, audit
from edufair_core.cli.main import main
from edufair_core.data.examples.tutoring import simulated_tutoring
from edufair_core.data.table import Table
from edufair_core.modelling import encoding
from edufair_core.modelling.encoders.skills import SkillCounts
from edufair_core.modelling.encoders.tracer import PENALTIES, KnowledgeTracer
from edufair_core.modelling.saved.file import parse_model
from edufair_core.prepare.handover import build_cohort
from edufair_core.runtime.progress import Progress
from tests.support.simulated import ANSWERS, LOGGED, PUPILS, calls_to


def study_with(**activity):
    return LOGGED.updated(activity={"tracer": "counts", **activity})


def scores(log=ANSWERS, table=PUPILS, **activity):
    return audit(table, study_with(**activity), activity=log).main.final.scores.score


def test_a_small_log_gives_the_counts_worked_out_by_hand():
    table = pd.DataFrame(
        {"id": ["007", "b", "c", "d", "e"], "g": list("xyxyx"), "y": [1, 0, 1, 1, 0]}
    ).assign(left=[None, 30, None, 4, None])
    events = [(7, 2, "add", 80), (7, 1, "Add ", 69), (7, 3, "sub", 70), (7, 11, "sub", 0)]
    events += [
        ("B", 10, "sub", 10),
        ("b", 5, "sub", None),
        ("d", 1, "add", 90),
        ("e", 12, "add", 9),
    ]
    log = pd.DataFrame([*events, ("z", 1, "add", 5)], columns=["user", "day", "item", "score"])
    choices = {"pass_mark": 70, "until": 10, "left": "left"}
    study = Study(outcome="y", positive=[1], groups=["g"], id="id", activity=choices)
    cohort = build_cohort(Table(table).along_with(activity=log), study)
    assert cohort.left_out == {"had left by 10": 1, "no activity in the log up to 10": 2}
    assert cohort.feature_names == ["Activity log"]
    counted = 'of 1 students who are not in the table (1); after 10 (2); no "score" (1)'
    assert counted in " ".join(cohort.notices)
    assert cohort.log.correct[:3].tolist() == [False, True, True]
    encoder = SkillCounts(("add", "sub"), np.array([0.4, 0.5, 0.6]))
    first, second = encoder.encode(cohort.log, Progress()).vectors[cohort.rows]
    np.testing.assert_allclose(first, [0.5, 1, 0.6, 2 / 3, *np.log1p([2, 1, 0, 3])], rtol=1e-6)
    np.testing.assert_allclose(second, [0.4, 0, 0.6, 0, *np.log1p([0, 1, 0, 1])], rtol=1e-6)


def test_later_activity_never_reaches_the_features():
    later = ANSWERS["Step"] > 9
    changed = ANSWERS.assign(Correct=ANSWERS["Correct"].mask(later, 1))
    np.testing.assert_array_equal(scores(changed, until=9), scores(ANSWERS[~later]))
    assert not np.allclose(scores(changed), scores(ANSWERS[~later]))


@pytest.mark.slow
@pytest.mark.parametrize(
    "layout",
    [
        "%Y-%m-%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y",
        "%d %b %Y",
        "%-m/%-d/%y %-H:%M",
        "%d-%b-%y",
        "%d/%m/%y",
        "%m/%d/%Y %I:%M %p",
        None,
    ],
)
def test_dates_order_a_log_as_numbers_do_and_the_last_day_counts_in_full(layout):
    dates = pd.Timestamp("2024-01-25 15:30") + pd.to_timedelta(ANSWERS["Step"], "D")
    log = ANSWERS.assign(Step=dates.dt.strftime(layout) if layout else dates)
    np.testing.assert_array_equal(scores(log, until="2024-02-03"), scores(until=9))


@pytest.mark.parametrize(
    ("columns", "choices", "message"),
    [
        ({"Correct": 55}, {}, '"55" in data row 1 .* pass mark'),
        ({}, {"pass_mark": 70}, "parts no answers"),
        ({"Student id": "nobody"}, {}, "same identifiers"),
        ({"Step": "03/04/2024"}, {}, "day or the month first"),
        ({"Step": "soon"}, {}, '"soon"'),
        ({}, {"until": "2024-01-01"}, "give a number"),
        ({}, {"until": 0}, "No event"),
        ({}, {"skill": "Skil"}, 'Did you mean "Skill"'),
        ({}, {"skill": "Step", "order": "Step"}, "two roles"),
    ],
)
def test_mistakes_are_named(columns, choices, message):
    with pytest.raises(InputError, match=message):
        scores(ANSWERS.assign(**columns), **choices)


def test_columns_are_not_guessed_between_two_and_a_second_enrolment_is_refused():
    log = ANSWERS.rename(columns={"Step": "start_time", "Correct": "score"})
    log.insert(1, "max_score", 1)
    log.insert(1, "time_taken", log["start_time"] * 7 % 5)
    np.testing.assert_array_equal(scores(log), scores())
    with pytest.raises(InputError, match="holds the order or time"):
        scores(log.assign(end_time=log["start_time"]))
    with pytest.raises(InputError, match="Data row 241 repeats"):
        scores(table=pd.concat([PUPILS, PUPILS[:1]]))


def test_without_torch_counts_serve_under_their_own_name(monkeypatch):
    monkeypatch.setattr(encoding, "has_deep", lambda: False)
    result = audit(PUPILS, LOGGED.updated(activity=None), activity=ANSWERS, explain=True)
    found = result.to_dict()
    assert found["study"]["activity"]["tracer"] == "counts"
    assert found["overall"]["auc"]["value"] > 0.7
    assert next(iter(found["explanation"]["importance"])) == "Activity log"
    assert "DKT" not in result.to_json()
    assert "knowledge" not in result.to_json()


def test_success_rates_count_only_the_answers_that_were_given():
    found = audit(PUPILS, LOGGED, activity=ANSWERS).to_dict()["first_phase"]["attributes"]
    own = ANSWERS.merge(PUPILS).query("Gender == 'girls'")
    overall = own.groupby("Student id")["Correct"].mean().mean()
    by_skill = own.groupby(["Skill", "Student id"])["Correct"].mean().groupby("Skill").mean()
    assert found["Gender"]["girls"]["success_rate"]["value"] == pytest.approx(overall)
    assert found["Gender"]["girls"]["by_skill"] == pytest.approx(by_skill.to_dict())


def test_a_saved_model_refuses_a_log_whose_skills_were_renamed():
    model = parse_model(audit(PUPILS, LOGGED, activity=ANSWERS).to_model(), "model")
    with pytest.raises(InputError, match=r"100% .* does not know"):
        model.predict(PUPILS, ANSWERS.assign(Skill="New " + ANSWERS["Skill"]))


def test_a_small_group_has_no_figures_of_the_first_phase():
    table = PUPILS.assign(Gender=["tiny"] * 4 + ["few"] * 30 + ["many"] * 206)
    found = audit(table, LOGGED, activity=ANSWERS).to_dict()["first_phase"]["attributes"]["Gender"]
    assert set(found) == {"few", "many"}


@pytest.fixture(scope="module")
def lstm(deep):
    from edufair_core.modelling.encoders import lstm

    return lstm


@pytest.fixture(scope="module")
def events(lstm):
    rng, starts = np.random.default_rng(0), np.cumsum([0, 9, 4, 1, *[12] * 60])
    skill = rng.integers(3, size=starts[-1])
    return lstm.Events(skill, rng.random(starts[-1]) < 0.3 + 0.2 * skill, starts, 3)


@pytest.fixture(scope="module")
def network(lstm):
    import torch

    return lstm.Network(3, torch.Generator().manual_seed(0))


@pytest.mark.slow
def test_the_state_is_the_output_after_the_last_step_and_needs_no_later_one(
    lstm, events, network, monkeypatch
):
    import torch

    states, forecast = lstm.trace(network, events, Progress())
    hot = np.eye(3, dtype=np.float32)[events.skill[:9]]
    x = torch.tensor(np.hstack([hot, hot * events.correct[:9, None]]))
    steps = [network.output(network.lstm(x[: t + 1])[0][-1]).sigmoid().detach() for t in range(9)]
    np.testing.assert_allclose(states[0], steps[-1], atol=1e-6)
    np.testing.assert_allclose(
        forecast[1:9], [steps[t][events.skill[t + 1]] for t in range(8)], atol=1e-6
    )
    assert np.isnan(forecast).nonzero()[0].tolist() == events.starts[:-1].tolist()
    monkeypatch.setattr(lstm, "WINDOW", 5)
    for whole, pieces in zip(
        (states, forecast), lstm.trace(network, events, Progress()), strict=True
    ):
        np.testing.assert_allclose(pieces, whole, atol=1e-6)


@pytest.mark.parametrize("kind", PENALTIES)
@pytest.mark.parametrize("steps", [9, 30])
def test_the_loss_is_the_published_one_however_much_padding_there_is(
    lstm, events, network, kind, steps
):
    window = events.window(np.arange(3), 0, steps)
    logits = network(window)[0].detach()
    following, seen, jumps = [], [], []
    for student, y in enumerate(logits.sigmoid().numpy()):
        own = range(events.starts[student], events.starts[student + 1])
        for t, event in enumerate(own):
            skill, wrong = events.skill[event], ~events.correct[event]
            seen.append(-np.log(abs(wrong - y[t, skill])))
            if t:
                following.append(-np.log(abs(wrong - y[t - 1, skill])))
                jumps.append(y[t] - y[t - 1])
    extra = 0.1 * np.mean(seen) + 0.3 * np.abs(jumps).mean() + 3 * np.square(jumps).mean()
    expected = np.mean(following) + extra * (kind == "dkt+")
    assert lstm.loss(logits, window, PENALTIES[kind]).item() == pytest.approx(expected, rel=1e-5)


@pytest.mark.slow
def test_a_large_penalty_on_jumps_smooths_the_state(lstm, events):
    everyone, sizes = np.arange(63), []
    for penalty in (0, 30):
        trained = lstm.train(events, everyone, (0, penalty, 0), 10, 0, Progress())
        window = events.window(everyone, 0, 12)
        sizes.append(lstm.penalty_terms(trained(window)[0], window)[1].item())
    assert sizes[1] < sizes[0] / 2


@pytest.mark.slow
def test_the_tracer_beats_skill_means_on_unseen_students_and_trains_once_a_fold(
    deep, monkeypatch, pdf_text
):
    fits, (table, log) = calls_to(monkeypatch, KnowledgeTracer, "fit"), simulated_tutoring(400)
    study = study_with(tracer="dkt", epochs=5).updated(debias=["smote-joint", "group-cutoffs"])
    result = audit(table, study, activity=log, sources=True)
    found = result.to_dict()["first_phase"]
    # Once for each fold, and once on all rows for the rule's cut-offs.
    assert len(fits) == 5 + 1
    assert found["next_answer_auc"]["low"] > found["next_answer_auc_of_skill_means"]["high"] + 0.03
    slipping, others = (
        found["attributes"]["Computer at home"][f"students {w} a computer"]
        for w in ("without", "with")
    )
    assert slipping["knowledge_state"]["high"] < others["knowledge_state"]["low"]
    scored, forecast = result.main.original.scores, np.zeros(len(log))
    for (split, _), encodings in zip(scored.folds, scored.encodings, strict=True):
        held = log["Student id"].isin(table["Student id"][split.test])
        forecast[held] = encodings["Activity log"].forecast[held]
    own = log.merge(table).eval("Step > 1 and `Computer at home` == 'students without a computer'")
    assert slipping["next_answer_auc"]["value"] == pytest.approx(
        roc_auc_score(log["Correct"][own], forecast[own])
    )
    assert "Mean knowledge state" in pdf_text(result.to_pdf())


@pytest.mark.slow
def test_a_shuffled_log_with_ties_and_lone_events_gives_the_same_scores(deep):
    log = ANSWERS[(ANSWERS["Student id"] > "SIM-00020") | (ANSWERS["Step"] == 1)]
    log, study = log.assign(Step=log["Step"] // 3), study_with(tracer="dkt+", epochs=1)
    first, second = (
        audit(PUPILS, study, activity=rows).main.final.scores.score
        for rows in (log, log.sample(frac=1, random_state=0))
    )
    assert len(first) == len(PUPILS)
    np.testing.assert_array_equal(first, second)
    with pytest.raises(InputError, match="per-skill counts"):
        audit(PUPILS, study, activity=ANSWERS[ANSWERS["Step"] == 1])


@pytest.mark.slow
@pytest.mark.parametrize("tracer", ["counts", "dkt+"])
def test_the_command_saves_a_model_that_scores_new_logs(
    deep, tracer, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    table, log = simulated_tutoring(200, 16, seed=1)
    log = log[log["Student id"] != "SIM-00002"].replace("Angles", "Knots")
    for name, frame in {"old": PUPILS, "old-log": ANSWERS, "new": table, "new-log": log}.items():
        frame.to_csv(f"{name}.csv", index=False)
    options = "old.csv --outcome Career --positive STEM --group Gender --activity old-log.csv"
    options += f" --activity-until 20 --tracer {tracer} --epochs 2 --save-model m --json out.json"
    assert main(["audit", *options.split()]) == 0
    assert json.loads((tmp_path / "out.json").read_text())["study"]["activity"]["order"] == "Step"
    assert main("predict m new.csv --out out.csv".split()) == 2
    assert main("predict m new.csv --activity new-log.csv --out out.csv".split()) == 0
    said, score = capsys.readouterr().out, pd.read_csv("out.csv")["score"]
    assert "1 rows get no decision: no activity in the log up to 20" in said
    assert "skills that are new" in said
    assert roc_auc_score(table["Career"].drop(1) == "STEM", score.drop(1)) > 0.68
    alone = parse_model((tmp_path / "m").read_bytes(), "m").predict(table[7:8], log)
    assert alone.table["score"][7] == pytest.approx(score[7], abs=1e-4)
    assert "SIM-" not in (tmp_path / "m").read_text()


def test_a_schools_missing_codes_hold_in_the_log():
    blank = ANSWERS.assign(Correct=ANSWERS["Correct"].mask(ANSWERS.index % 3 == 0))
    study = LOGGED.updated(activity=dict(LOGGED.activity) | {"pass_mark": 1})
    coded = audit(PUPILS, study.updated(reading={"missing": [-99]}), activity=blank.fillna(-99))
    expected = audit(PUPILS, study, activity=blank).main.final.scores.score
    np.testing.assert_array_equal(coded.main.final.scores.score, expected)
