from dataclasses import replace

import numpy as np

import docsort
from docsort.themes.outline import Outline, Topic
from docsort.themes.regrouping import regrouped


def outline(names, homes):
    topics = {id: Topic(id, "group", name) for id, name in names.items()}
    return Outline(topics, np.array(homes), max(names) + 1)


def test_the_saved_model_keeps_ids_names_and_every_correction(found, tickets, tmp_path):
    teams = sorted(set(tickets.labels))
    homes = [7 * teams.index(team) for team in tickets.labels]
    homes[0], homes[1] = 14, -1
    names = {7 * at: team for at, team in enumerate(teams)} | {99: "Empty"}
    given = regrouped(found.whole, outline(names, homes))
    assert given.assignments.tolist() == homes
    given.save(tmp_path / "model")
    model = docsort.load(tmp_path / "model")
    assert {group.id: group.name for group in model.groups} == names
    assert model.predict([f"{text} " for text in tickets]).tolist() == homes
    assert model.assign(["The courier lost my parcel"]).labels == ["shipping"]
    assert found.method == found.whole.method == "auto"


def test_copies_keep_their_own_groups_and_the_checked_one_teaches_the_model():
    texts = ["red apple"] * 3 + ["green apple", "fast car", "slow car", "", ""]
    given = outline({0: "fruit", 1: "cars"}, [0, 0, 1, 0, 1, 1, 1, -1])
    fit = docsort.cluster(texts, 2).whole
    for checked, taught in [((), 0), ((2, 6), 1)]:
        found = regrouped(fit, given, checked)
        assert found.assignments.tolist() == given.homes.tolist()
        assert found.predict(["red apple", ""]).tolist() == [taught, -1]
    found = regrouped(fit, replace(given, homes=np.array([0, 0, 1, 0, 1, 0, -1, -1])), (), [2, 5])
    assert found.outline.homes.tolist() == [0, 0, 0, 0, 1, 1, -1, -1]
