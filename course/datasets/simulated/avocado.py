"""Invented weekly sales, in which nine of the 54 regions are totals of others."""

import numpy as np
import pandas as pd

CITIES = {
    "California": "LosAngeles Sacramento SanDiego SanFrancisco",
    "GreatLakes": "Chicago CincinnatiDayton Columbus Detroit GrandRapids Indianapolis",
    "Midsouth": "BaltimoreWashington Charlotte Louisville Nashville RaleighGreensboro "
    "RichmondNorfolk Roanoke",
    "Northeast": "Albany Boston BuffaloRochester HarrisburgScranton HartfordSpringfield NewYork "
    "NorthernNewEngland Philadelphia Pittsburgh Syracuse",
    "Plains": "StLouis",
    "SouthCentral": "DallasFtWorth Houston NewOrleansMobile",
    "Southeast": "Atlanta Jacksonville MiamiFtLauderdale Orlando SouthCarolina Tampa",
    "West": "Boise Denver LasVegas PhoenixTucson Portland Seattle Spokane WestTexNewMexico",
}
# The typical weekly volume of each product in one city.
VOLUMES = {
    "4046": 95_000,
    "4225": 110_000,
    "4770": 8_000,
    "Small Bags": 65_000,
    "Large Bags": 18_000,
    "XLarge Bags": 1_000,
}
WEEKS = pd.date_range("2015-01-04", "2018-03-25", freq="7D")


def invent() -> pd.DataFrame:
    random = np.random.default_rng(4)
    tables = [
        _sales(random, share, price).assign(type=kind)
        for kind, share, price in [("conventional", 1, 1.15), ("organic", 0.03, 1.65)]
    ]
    table = pd.concat(tables, ignore_index=True)
    table["year"] = table["Date"].dt.year
    table["Total Bags"] = table.filter(like="Bags").sum(axis=1)
    table["Total Volume"] = table[list(VOLUMES)].sum(axis=1)
    table["Date"] = table["Date"].dt.strftime("%Y-%m-%d")
    groups = ["type", "year", "region"]
    table = table.sort_values([*groups, "Date"], ascending=[True, True, True, False])
    table[""] = table.groupby(groups).cumcount()
    totals = ["AveragePrice", "Total Volume", "4046", "4225", "4770", "Total Bags"]
    return table[["", "Date", *totals, "Small Bags", "Large Bags", "XLarge Bags", *groups]].round(2)


def _sales(random: np.random.Generator, share: float, price: float) -> pd.DataFrame:
    regions: dict[str, pd.DataFrame] = {}
    for area, cities in CITIES.items():
        markets = {city: _market(random, share, price) for city in cities.split()}
        countryside = _market(random, 2 * share, price)
        regions |= markets | {area: _total([*markets.values(), countryside])}
    regions["TotalUS"] = _total([regions[area] for area in CITIES])
    return pd.concat(regions, names=["region", "Date"]).reset_index()


def _market(random: np.random.Generator, share: float, typical_price: float) -> pd.DataFrame:
    season = 0.1 * np.sin(2 * np.pi * (WEEKS.day_of_year.to_numpy() - 170) / 365)
    dearness = random.normal(0, 0.12) + season + random.normal(0, 0.1, len(WEEKS))
    size = share * random.lognormal(0, 0.75) * np.exp(-dearness)
    taste = random.lognormal(0, 0.6, len(VOLUMES)) * list(VOLUMES.values())
    volumes = np.outer(size, taste) * random.lognormal(0, 0.25, (len(WEEKS), len(VOLUMES)))
    market = pd.DataFrame(volumes.round(2), index=WEEKS, columns=list(VOLUMES))
    return market.assign(AveragePrice=typical_price * np.exp(dearness))


def _total(markets: list[pd.DataFrame]) -> pd.DataFrame:
    total = pd.concat(markets).groupby(level=0).sum()
    total["AveragePrice"] /= len(markets)
    return total
