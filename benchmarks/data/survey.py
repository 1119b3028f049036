"""A large dense set: answers to a survey, with an item for each question and answer."""

import numpy as np
import pyarrow as pa
from pyarrow import csv

from apriori_kit.storage import files

RESPONDENTS = 500_000
QUESTIONS = 32
ANSWERS = 6
GROUPS = 8


def write_survey(path: files.Location, seed: int) -> None:
    """Each respondent belongs to a group, which has a usual answer to every question.

    Most groups share that answer, so items go together as in a census, but few baskets are equal.
    """
    random = np.random.RandomState(seed)  # NumPy keeps this generator's streams as they are
    groups = np.minimum(random.geometric(0.35, RESPONDENTS), GROUPS) - 1
    columns = {}
    for question in range(QUESTIONS):
        usual = random.randint(ANSWERS, size=GROUPS) * (random.random_sample(GROUPS) < 0.3)
        conforms = random.random_sample(RESPONDENTS) < random.uniform(0.5, 1)
        answers = np.where(conforms, usual[groups], random.randint(ANSWERS, size=RESPONDENTS))
        columns[str(question)] = question * ANSWERS + answers
    with files.replacing(path) as stream:
        options = csv.WriteOptions(include_header=False, delimiter=" ")
        csv.write_csv(pa.table(columns), stream, options)
