"""A model is judged by what it does, whatever its class and library."""

from functools import cache

import pytest
from checks.helpers import keys_of, observed, verdicts

from course.errors import CourseError
from course.verdict import Status

SETUP = """
import statsmodels.api as sm, statsmodels.formula.api as smf
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression, RidgeCV
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline
big = tips["big"] = (y > 3).astype(int)
words = big.map({0: "no", 1: "yes"})
guess = (X["total_bill"] > 20).astype(int)
Plain = lambda: LogisticRegression(C=1e9)
"""
FEATURES = "['total_bill', 'size']"
GRID = "a = GridSearchCV(Ridge(), {'alpha': [1, 100]}, cv=3"

# By check: the solution, other right answers, and wrong answers with words of their complaint.
CASES = {
    f"checks.fitted('a'), checks.coefficients('a', {FEATURES}), checks.score('a', 'X', 'y')": (
        "a = LinearRegression().fit(X, y)",
        [
            "class Line(LinearRegression):\n    def slope(self): return self.coef_[0]\n"
            "a = Line().fit(X, y)",
            "a = smf.ols('tip ~ size + total_bill', tips).fit()",
            "a = sm.OLS(y, sm.add_constant(X.iloc[:, ::-1], prepend=False)).fit()",
            "a = sm.GLM(y.values, sm.add_constant(X.values)).fit()",
        ],
        {
            "class LinearRegression(Ridge): pass\na = LinearRegression().fit(X, y)": "Ridge",
            "a = sm.OLS(y, X).fit()": "other coefficients",
            "a = sm.OLS(y, X)": "not been fitted",
            "a = smf.ols('tip ~ size + day', tips).fit()": "cannot predict",
        },
    ),
    f"checks.fitted('a'), checks.coefficients('a', {FEATURES})": (
        "a = Plain().fit(X, big)",
        [
            "a = make_pipeline(StandardScaler(), Plain()).fit(X.iloc[:, ::-1], words)",
            "a = smf.logit('big ~ total_bill + size', tips).fit(disp=0)",
            "a = sm.GLM(big, sm.add_constant(X), sm.families.Binomial()).fit()",
        ],
        {
            "a = Plain().fit(X, y > 4)": "other coefficients",
            "a = Plain().fit(X, 1 - big)": "wrong sign",
            "a = LogisticRegression(C=0.1).fit(X, big)": "other coefficients",
        },
    ),
    "checks.probabilities('a', 'X'), checks.predictions('a', 'X'), "
    "checks.score('a', 'X', 'words')": (
        "a = Plain().fit(X, words)",
        ["a = Plain().fit(X.values, y > 3)", "a = sm.Logit(big, sm.add_constant(X)).fit(disp=0)"],
        {
            "a = Plain().fit(X, y > 4)": "other probabilities",
            "a = LinearRegression().fit(X, big)": "no probabilities",
        },
    ),
    "checks.confusion('a')": (
        "a = confusion_matrix(big, guess)",
        ["a = pd.crosstab(big, guess, margins=True)", "a = pd.crosstab(big, guess).iloc[::-1]"],
        {
            "a = confusion_matrix(big, 1 - guess)": "other counts",
            "a = confusion_matrix(guess, big)": "transposed",
            "a = [1, 2]": "each class",
        },
    ),
    "checks.matrix('a')": (
        "a = confusion_matrix(big, guess)",
        [],
        {"a = confusion_matrix(big, 1 - guess)": ""},
    ),
    f"checks.fitted('a', 'alpha'), checks.coefficients('a', {FEATURES})": (
        "a = Ridge(alpha=100).fit(X, y)",
        [
            "a = RidgeCV(alphas=[100.0]).fit(X, y)",
            "a = GridSearchCV(Ridge(), {'alpha': np.array([100.0, 1e6])}).fit(X, y)",
        ],
        {"a = Ridge(alpha=10).fit(X, y)": "`alpha`"},
    ),
    f"checks.coefficients('a', {FEATURES}), checks.fitted('a', 'alpha')": (
        "a = Lasso(alpha=0.05).fit(X, y)",
        ["a = ElasticNet(alpha=0.05, l1_ratio=1).fit(X.iloc[:, ::-1], y)"],
        {"a = Lasso(alpha=0.1).fit(X, y)": "other coefficients"},
    ),
    "checks.search('a')": (
        f"{GRID}).fit(X, y)",
        ["a = GridSearchCV(Pipeline([('r', Ridge())]), {'r__alpha': [1e2, 1.0]}, cv=3).fit(X, y)"],
        {
            f"{GRID}, scoring='neg_mean_squared_error').fit(X, y)": "other scores",
            f"{GRID} + 1).fit(X, y)": "folds",
            "a = GridSearchCV(Ridge(), {'alpha': [1]}, cv=3).fit(X, y)": "other settings",
            f"{GRID})": "fitted search",
        },
    ),
    f"checks.standard_errors('a', {FEATURES})": (
        "a = smf.ols('tip ~ size + total_bill', tips).fit()",
        ["a = sm.OLS(y.values, sm.add_constant(X.values)).fit()"],
        {"a = sm.OLS(y, sm.add_constant(X)).fit(cov_type='HC1')": "other standard errors"},
    ),
}


@cache
def seen(check, code):
    return observed(check, SETUP + code)


@pytest.mark.parametrize(
    ("check", "answer"), [(check, each) for check, case in CASES.items() for each in case[1]]
)
def test_the_same_model_is_right_as_an_answer_and_as_the_solution(check, answer):
    pair = seen(check, CASES[check][0]), seen(check, answer)
    for verdict in verdicts(*pair) + verdicts(*reversed(pair)):
        assert verdict.status == Status.RIGHT, verdict.message


@pytest.mark.parametrize(
    ("check", "answer"), [(check, each) for check, case in CASES.items() for each in case[2]]
)
def test_another_model_is_told_the_cause(check, answer):
    for verdict in verdicts(seen(check, CASES[check][0]), seen(check, answer)):
        assert verdict.status == Status.WRONG
        assert CASES[check][2][answer] in verdict.message


@pytest.mark.parametrize(
    ("check", "words"),
    [
        (f"checks.coefficients('a', {FEATURES})", "is not linear"),
        ("checks.fitted('a', 'neighbours')", "no setting `neighbours`"),
    ],
)
def test_a_check_refuses_a_solution_that_it_cannot_judge(check, words):
    with pytest.raises(CourseError, match=words):
        keys_of(seen(check, "a = KNeighborsRegressor().fit(X, y)"))
