"""A conditional inference tree on readingSkills: partykit and party against rtwin's CTreeClassifier."""

from copy import deepcopy
from dataclasses import replace

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, plot_tree

from rtwin import check, check_differs, r
from rtwin.ports import CTreeClassifier

pytestmark = pytest.mark.rtwin(
    title="Conditional inference tree on readingSkills",
    family="Documented examples",
    r_call="partykit::ctree(nativeSpeaker ~ age + shoeSize + score, data = readingSkills[1:105, ])",
    python_call="rtwin.ports.CTreeClassifier().fit(x, y)",
    trap="scikit-learn's DecisionTreeClassifier is CART, another method: it has no significance test, grows "
    "until its leaves are pure, and cuts at midpoints. ctree picks each variable by a permutation test, "
    "stops when none is significant, and cuts at an observed value. CTreeClassifier does the same.",
)

PUBLISHED = {"first split": "score", "uses shoeSize": False}


def test_ctree_reading_skills():
    in_r = r.script(
        "r_scripts/ctree_reading_skills.R",
        keep=["train", "new", "fit", "party_fit", "predicted", "party_predicted"],
    )
    predictors = ["age", "shoeSize", "score"]
    x, y, new = in_r["train"][predictors], in_r["train"]["nativeSpeaker"], in_r["new"][predictors]

    tree = CTreeClassifier().fit(x, y)
    tree.plot()
    plt.suptitle("The checks name a node by its path here: LR is left, then right")
    check(in_r["fit"], tree, name="partykit: splits, statistics, p-values and leaves")
    check(in_r["party_fit"], tree, name="party: splits, statistics, p-values and leaves")

    predicted = pd.DataFrame(
        {"leaf": tree.apply(new), "class": tree.predict(new), "probability": tree.predict_proba(new)[:, 1]},
        index=new.index,
    )
    check(in_r["predicted"], predicted, by_position=True, name="partykit: new children")
    check(in_r["party_predicted"], predicted, by_position=True, name="party: new children")

    splits = [node.split.variable for node in tree.nodes_.values() if node.split]
    assert summary(in_r["fit"]["split_variable"].dropna().tolist()) == summary(splits) == PUBLISHED

    # The first cut moves to the midpoint, where CART would put it. No fitted row changes its leaf.
    moved, root = deepcopy(tree), tree.nodes_[1]
    midpoint = (root.split.point + x["score"][x["score"] > root.split.point].min()) / 2
    moved.nodes_[1] = replace(root, split=replace(root.split, point=midpoint))
    check_differs(in_r["fit"], moved, name="A moved split", reason="ctree cuts at an observed value.")

    cart = DecisionTreeClassifier(random_state=1).fit(x, y)
    _, ax = plt.subplots()
    plot_tree(cart, feature_names=predictors, class_names=cart.classes_, impurity=False, filled=True, ax=ax)
    ax.set_title("Not the same tree: scikit-learn's CART")
    check_differs(
        in_r["predicted"][["class", "probability"]],
        pd.DataFrame({"class": cart.predict(new), "probability": cart.predict_proba(new)[:, 1]}, new.index),
        name="scikit-learn's CART: new children",
        reason="With no test to stop it, CART splits until every leaf is pure.",
    )


def summary(split_variables):
    return {"first split": split_variables[0], "uses shoeSize": "shoeSize" in split_variables}
