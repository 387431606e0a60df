"""Invented auction lots, as untidy as the real file: text for numbers, many kinds of missing."""

import numpy as np
import pandas as pd

ROWS = 1200
COLUMNS = """name sale lot position dealer year origin_author origin_cat school_pntg diff_origin
logprice price count subject authorstandard artistliving authorstyle author winningbidder
winningbiddertype endbuyer Interm type_intermed Height_in Width_in Surface_Rect Diam_in Surface_Rnd
Shape Surface material mat materialCat quantity nfigures engraved original prevcoll othartist paired
figures finished lrgfont relig landsALL lands_sc lands_elem lands_figs lands_ment arch mytho peasant
othgenre singlefig portrait still_life discauth history allegory pastorale other"""

# Each school's number of lots, typical price and typical width.
SCHOOLS = {
    "A": (3, 100, 14),
    "D/FL": (520, 260, 15),
    "F": (480, 110, 20),
    "G": (6, 60, 12),
    "I": (155, 100, 22),
    "S": (7, 70, 36),
    "X": (29, 20, 16),
}
# The share of lots that have a 1 in each 0/1 column not listed is 0.08.
SHARES = {"landsALL": 0.38, "paired": 0.36, "relig": 0.17, "finished": 0.17, "artistliving": 0.13}
# Each text column's values, the commonest first.
WORDS = {
    "subject": ["Un paysage inventé", "Une fête imaginée", "Portrait supposé", "Fleurs rêvées"],
    "authorstyle": ["n/a", "after", "in the taste of", "school of"],
    "winningbidder": ["Unknown", "Acheteur A", "Acheteur B"],
    "winningbiddertype": ["D", "", "C", "U"],
    "endbuyer": ["D", "", "C", "U", "E", "B"],
    "Interm": ["0", "", "1"],
    "type_intermed": ["", "D", "E"],
    "material": ["toile", "bois", "cuivre", "n/a", ""],
}
RARE_SHAPES = ["round", "oval", "ovale", "miniature", "ronde", "octogon", "octagon", ""]


def invent() -> pd.DataFrame:
    random = np.random.default_rng(2)
    table = _sales(random)
    table["school_pntg"] = random.permutation(
        np.repeat(list(SCHOOLS), [lots for lots, _, _ in SCHOOLS.values()])
    )
    for column, words in WORDS.items():
        weights = 0.45 ** np.arange(len(words))
        table[column] = random.choice(words, ROWS, p=weights / weights.sum())
    for column in COLUMNS.split():
        if column not in table:
            table[column] = random.binomial(1, SHARES.get(column, 0.08), ROWS)
    _add_descriptions(table, random)
    _add_sizes(table, random)
    _add_prices(table, random)
    return table[COLUMNS.split()]


def _sales(random: np.random.Generator) -> pd.DataFrame:
    """Lots in the order of their sales. The last lot of R1777 is R1777-89a, a lecture's example."""
    sales = [f"R{year}" for year in range(1764, 1778)] + ["L1764", "L1768", "J1768", "P1775"]
    sales += ["J1777", "L1778", "J1779", "P1780"]
    table = pd.DataFrame({"sale": random.choice(sales, ROWS, p=random.dirichlet([4] * len(sales)))})
    table = table.assign(dealer=table["sale"].str[0], year=table["sale"].str[1:].astype(int))
    table = table.sort_values(["year", "sale"], ignore_index=True)
    number = table.groupby("sale").cumcount() + 1
    table["position"] = (number / table.groupby("sale")["year"].transform("size")).round(6)
    table["lot"] = number.astype(str)
    table.loc[table.index[table["sale"] == "R1777"][-1], "lot"] = "89a"
    table["name"] = table["sale"] + "-" + table["lot"]
    return table


def _add_descriptions(table: pd.DataFrame, random: np.random.Generator) -> None:
    table["origin_author"] = table["school_pntg"]
    table["origin_cat"] = table["school_pntg"].replace(["A", "G", "X"], "O")
    table["diff_origin"] = (table["origin_cat"] != table["origin_author"]).astype(int)
    table["author"] = [f"Peintre {number}" for number in random.integers(1, 200, ROWS)]
    table["authorstandard"] = table["author"] + ", Inventé"
    table["mat"] = table["material"].replace({"toile": "t", "bois": "b", "cuivre": "c"})
    categories = {"toile": "canvas", "bois": "wood", "cuivre": "copper"}
    table["materialCat"] = table["material"].map(categories)
    table[["count", "quantity"]] = 1
    table["nfigures"] = random.poisson(1.1, ROWS)


def _add_sizes(table: pd.DataFrame, random: np.random.Generator) -> None:
    """Landscapes lie and the rest stand, which draws a V. Round paintings have only a diameter."""
    landscape = table["landsALL"] == 1
    typical = table["school_pntg"].map(lambda school: SCHOOLS[school][2])
    width = typical * random.lognormal(0.1 * landscape, 0.6)
    height = width * np.where(landscape, 0.75, 1.15) * random.lognormal(0, 0.16, ROWS)
    table["Width_in"], table["Height_in"] = (4 * width).round() / 4, (4 * height).round() / 4
    table["Shape"], table["Diam_in"] = "squ_rect", np.nan
    common = table["school_pntg"].isin(["D/FL", "F", "I"]) & (table["lot"] != "89a")
    odd = random.permutation(table.index[common])
    circles, unmeasured, no_width, no_height, shaped = np.split(odd[:130], [25, 85, 88, 90])
    # As in the real sales, a few lie exactly on the edge of the homework's band of surfaces.
    table.loc[odd[130:133], ["Width_in", "Height_in"]] = 30
    table.loc[shaped, "Shape"] = np.resize(RARE_SHAPES, len(shaped))
    table.loc[circles, "Shape"] = "round"
    table.loc[circles, "Diam_in"] = table["Width_in"]
    table.loc[[*circles, *unmeasured, *no_width], "Width_in"] = np.nan
    table.loc[[*circles, *unmeasured, *no_height], "Height_in"] = np.nan
    table["Surface_Rect"] = table["Height_in"] * table["Width_in"]
    table["Surface_Rnd"] = (np.pi * table["Diam_in"] ** 2 / 4).round(2)
    table["Surface"] = table["Surface_Rect"].fillna(table["Surface_Rnd"])
    table.loc[unmeasured[:8], "Surface"] = 0


def _add_prices(table: pd.DataFrame, random: np.random.Generator) -> None:
    typical = table["school_pntg"].map(lambda school: SCHOOLS[school][1])
    size = (table["Surface"].fillna(270).clip(lower=30) / 270) ** 0.25
    praise = table[["lrgfont", "prevcoll", "engraved", "finished"]].sum(axis=1)
    price = (typical * size * random.lognormal(0.5 * praise, 1.4)).round().clip(1, 30_000)
    # One dear painting carries the mean of the small Spanish school.
    price[table["school_pntg"].eq("S").idxmax()] = 16_500
    table["logprice"] = np.log(price).round(6)
    table["price"] = price.map("{:,.1f}".format)
