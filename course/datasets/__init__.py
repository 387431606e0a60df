"""The course's data sets, by name and from any folder: `datasets.load("tips")`."""

from course.datasets.catalogue import CATALOGUE, NAMES, credits
from course.datasets.loading import load, path, pin
from course.datasets.lookup import digest, is_downloaded, is_present, is_simulated, locate
from course.datasets.own import own_files
from course.datasets.simulated import simulate
