from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import docsort
from docsort.themes.breakdowns import Breakdown
from docsort.themes.periods import periods_of


def test_by_agrees_with_a_count_of_the_table(feedback):
    table = feedback.to_frame()
    found = feedback.by("PLAN ")
    assert found.columns == ["cluster", "cluster_label", "plan", "count", "share", "lift"]
    assert found["count"].sum() == len(table)
    for cluster, _, plan, count, share, lift in found.rows():
        in_group, on_plan = table["cluster"] == cluster, table["plan"] == plan
        assert count == (in_group & on_plan).sum()
        assert share == pytest.approx(count / on_plan.sum())
        assert lift == pytest.approx(share / in_group.mean())


def test_a_numeric_column_has_each_groups_mean(feedback):
    rating = pl.col("rating").cast(pl.Float64, strict=False)
    expected = feedback.to_frame().group_by("cluster").agg(mean=rating.mean())
    found = feedback.by("rating").select("cluster", "mean").unique()
    assert_frame_equal(found, expected, check_row_order=False)


def test_over_time_agrees_with_a_count_of_the_table(feedback):
    month = pl.col("date").str.to_date("%d/%m/%Y", strict=False).dt.month_start()
    expected = feedback.to_frame().group_by("cluster", period=month).len("count")
    found = feedback.over_time("date")
    assert found.columns == ["cluster", "cluster_label", "period", "count", "share"]
    assert found["period"].has_nulls()
    counted = found.filter(pl.col("count") > 0).select(expected.columns)
    assert_frame_equal(counted, expected, check_row_order=False, check_dtypes=False)


def test_a_document_counts_in_every_group_that_it_is_a_member_of(feedback):
    first, *others = feedback.clusters
    everyone = replace(first, members=np.arange(len(feedback.assignments)))
    analysis = replace(feedback, clusters=[everyone, *others]).analyse("plan")
    rows = analysis.breakdowns[0].to_frame().filter(cluster=first.id)
    assert rows["share"].to_list() == rows["lift"].to_list() == [1, 1, 1]


def test_a_column_may_be_named_like_a_result_or_be_given_twice(tickets):
    found = docsort.cluster({"text": tickets.texts, "count": tickets.labels}, 2, text="text")
    assert found.by("count")["count_1"].n_unique() == 5
    assert len(found.analyse(["count", "Count"]).breakdowns) == 1


def test_mistakes_are_named(feedback):
    with pytest.raises(docsort.DocsortError, match="no column 'area'"):
        feedback.by("area")
    with pytest.raises(docsort.DocsortError, match="give --time"):
        feedback.analyse(period="week")


def test_a_period_with_a_handful_of_documents_is_thin():
    days = pl.Series(["2025-01-01"] * 4 + ["2025-01-02"] * 200 + ["2025-01-03"] * 35)
    assert Breakdown([], periods_of(days)).is_thin.tolist() == [True, False, False]
