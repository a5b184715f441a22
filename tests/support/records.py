"""Simulated course records, and putting them on the Data page."""

import pandas as pd

from edufair_core.data.table import Table
from edufair_core.prepare.transcripts.preparation import Preparation, changed
from edufair_core.study.transcripts import Transcripts
from tests.support.dashboard import Dashboard

NAMES = ["student", "term", "department", "credits", "grade"]
SPEC = Transcripts(**{name: name for name in NAMES}, first_credits=4, degree_credits=8)
OPTIONS = [part for name in NAMES for part in (f"--{name}", name)]
# The data end with term 8. Both completers take three terms.
WORKED = """student,term,department,course,credits,grade
ann,1,MATH,101,2,A
ann,1,MATH,102,1,C
ann,2,HIST,101,1,P
ann,2,CHEM,101,1,W
ann,2,ART,101,3,AUD
ann,3,HIST,201,4,B
ann,3,LAW,101,1,A
bob,1,MATH,101,2,F
bob,2,MATH,101,2,B+
bob,5,HIST,101,5,A
cai,1,MATH,101,3,A
cai,1,ART,101,3,AUD
dev,1,HIST,101,4,B-
dev,6,HIST,102,1,I
eva,7,MATH,101,9,A
fay,2,CHEM,101,4,D
fay,3,CHEM,101,4,A
gus,6,MATH,101,4,A
gus,7,HIST,101,4,A
gus,8,ART,101,1,F
hal,1,CHEM,101,4,B
hal,2,MATH,101,2,B
hal,3,MATH,102,2,B
"""


def preparation(rows, **changes):
    return Preparation(Table(pd.DataFrame(rows, columns=NAMES)), changed(SPEC, **changes))


def with_records(text=WORKED, dashboard=None):
    dashboard = (dashboard or Dashboard()).open("data").set("radio", "Your table has", True)
    return add(dashboard, "course records", text)


def add(dashboard, label, text):
    dashboard.widget("file_uploader", label).set_value(("courses.csv", text.encode(), "text/csv"))
    return dashboard.settle()
