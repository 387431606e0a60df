"""The course's six data sets, by name and from any folder: `datasets.load("tips")`."""

from course.datasets.catalogue import CATALOGUE, NAMES, credits
from course.datasets.loading import load, path, pin
from course.datasets.lookup import digest, is_present, is_simulated, locate
from course.datasets.simulated import simulate
