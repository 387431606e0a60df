import numpy as np
import pandas as pd
from checks.helpers import keys_of, observed, verdicts
from hypothesis import given, settings
from hypothesis import strategies as st

from course.checks.judge import judge
from course.checks.measure import digest, digest_repeating
from course.verdict import Status

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
numbers = st.floats(-1e9, 1e9)
json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=12),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=8,
)
ARRAY = "checks.array('a')"


@seeded
@given(st.lists(st.tuples(numbers, st.floats(-1.3, 1.3)), min_size=1, max_size=6))
def test_what_the_grader_accepts_the_visible_check_accepts(pairs):
    exact, shifts = np.array(pairs).T
    near = exact + shifts * np.hypot(1e-7, 1e-5 * exact)
    graded, shown = verdicts(observed(ARRAY, "", a=exact), observed(ARRAY, "", a=near))
    if np.abs(shifts).max() < 0.99:
        assert graded.status == Status.RIGHT
    if np.abs(shifts).max() > 1.01:
        assert graded.status == Status.WRONG
    if graded.status == Status.RIGHT:
        assert shown.status == Status.RIGHT


@seeded
@given(
    st.lists(numbers, min_size=1, max_size=8),
    st.sampled_from([list, tuple, np.array, pd.Series, pd.DataFrame, np.atleast_2d, np.vstack]),
)
def test_any_container_of_the_same_numbers_is_right(values, container):
    found = verdicts(observed(ARRAY, "", a=values), observed(ARRAY, "", a=container(values)))
    assert [verdict.points for verdict in found] == [1, 1]


@settings(seeded, max_examples=25)
@given(st.permutations(["total_bill", "size", "smokes"]), st.booleans(), st.booleans())
def test_any_way_to_fit_the_same_model_is_right(order, scaled, flat):
    check = "checks.coefficients('a', ['total_bill', 'size', 'smokes'])"
    prepare = "X = X.assign(smokes=tips['smoker'] == 'Yes'); "
    model = (
        "make_pipeline(StandardScaler(), LinearRegression())" if scaled else "LinearRegression()"
    )
    answer = f"a = {model}.fit(X[{order}], {'y' if flat else 'y.to_frame()'})"
    solution = observed(check, prepare + "a = LinearRegression().fit(X, y)")
    assert [each.points for each in verdicts(solution, observed(check, prepare + answer))] == [1, 1]


@seeded
@given(json_values, st.integers(0, 5))
def test_a_reply_of_any_shape_earns_nothing_and_breaks_nothing(junk, depth):
    solution = observed("checks.number('a')", "a = 1.5")
    for name in reversed([next(iter(solution)), "facets", "number", "", "numbers"][:depth]):
        junk = {name: junk}
    for key in keys_of(solution):
        assert judge(key, junk, {}).points == 0


@seeded
@given(st.lists(st.floats() | st.sampled_from([0.0, -0.0, 1.5])))
def test_both_ways_to_digest_a_column_agree(values):
    assert digest_repeating(np.array(values, dtype=float)) == digest(values)
