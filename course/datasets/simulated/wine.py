"""38 invented vintages: warm summers, dry harvests and age raise the logarithm of the price."""

import numpy as np
import pandas as pd


def invent() -> pd.DataFrame:
    random = np.random.default_rng(1)
    year = np.setdiff1d(np.arange(1952, 1992), [1954, 1956])
    age = 1992 - year
    summer = random.normal(17.1 - 0.02 * age, 0.7).round(1)
    harvest_rain = random.gamma(4, 34, year.size).round()
    winter_rain = random.normal(610, 130, year.size).round()
    best = year == 1961
    summer[best], harvest_rain[best] = 17.6, 45
    quality = 0.6 * summer - 0.004 * harvest_rain + 0.0012 * winter_rain + 0.03 * age
    quality += random.normal(0, 0.2, year.size)
    price = pd.Series(100 * np.exp(quality - quality[best])).round().clip(lower=5)
    return pd.DataFrame(
        {
            "year": year,
            "price": price.where(year <= 1980).astype("Int64"),
            "summer": summer,
            "har": harvest_rain.astype(int),
            "sep": random.normal(summer + 0.7, 1.2).round(1),
            "win": winter_rain.astype(int),
            "age": age,
        }
    )
