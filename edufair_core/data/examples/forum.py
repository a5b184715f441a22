"""A simulated course forum, put together from stock phrases. No real student wrote any post."""

import numpy as np
import pandas as pd

_TOPICS = (
    "regression|the median|sampling error|the null hypothesis|confidence intervals|variance|"
    "the normal curve|correlation|outliers|the residual plot|random assignment|p-values"
).split("|")
_CHORES = (
    "the deadline|the certificate|the login page|the video player|the timetable|my password|"
    "the study group|the course fee|the app|the room booking|the reading list|my profile"
).split("|")
_ABOUT_CONTENT = (
    "Why does {} matter in the second example?|I tried to work out {} and got another answer.|"
    "Could someone explain {} with a simple case?|My notes on {} contradict the lecture.|"
    "How would you interpret {} in a small sample?"
).split("|")
_ABOUT_CHORES = (
    "Where can I find details of {}?|Has anyone else had trouble with {} today?|"
    "Who should I write to about {}?|It seems that {} changed again this week.|"
    "Is there any news on {}?"
).split("|")
_ABOUT_EITHER = (
    "I have a question about {}.|I am still confused by {}.|Does anyone understand {}?|"
    "I need some help with {}.|We talked about {} yesterday."
).split("|")
# Formal, then casual. The simulated multilingual students choose the formal ones more often.
_OPENINGS = ("Dear all,|Good morning.|Dear teacher,|Hello.", "Hey folks,|Hi!|Quick one:|Hello.")
_CLOSINGS = ("Kind regards.|Thank you in advance.|Many thanks.|", "Cheers!|Ta.|Any ideas?|")


def simulated_forum(students: int = 700, seed: int = 0) -> pd.DataFrame:
    """Return a row for each simulated post.

    Multilingual students name their subject less exactly, and post about content less often.
    """
    rng = np.random.default_rng(seed)

    def post(multilingual: bool, on_content: bool) -> str:
        def pick(choices: list[str]) -> str:
            return choices[rng.integers(len(choices))]

        def sentence() -> str:
            content = on_content != (rng.random() < (0.33 if multilingual else 0.17))
            own = _ABOUT_CONTENT if content else _ABOUT_CHORES
            frame = pick(own if rng.random() < 0.5 else _ABOUT_EITHER)
            return frame.format(pick(_TOPICS if content else _CHORES))

        opening, closing = (
            pick(manners[int(rng.random() > (0.75 if multilingual else 0.25))].split("|"))
            for manners in (_OPENINGS, _CLOSINGS)
        )
        return " ".join(
            [opening, *(sentence() for _ in range(rng.integers(1, 4))), closing]
        ).strip()

    rows = []
    for number in range(1, students + 1):
        multilingual, gender = rng.random() < 0.4, rng.choice(["women", "men"])
        language = "multilingual students" if multilingual else "native speakers"
        for on_content in rng.random(rng.integers(1, 4)) < (0.4 if multilingual else 0.55):
            subject = "course content" if on_content else "something else"
            rows.append(
                (f"SIM-{number:05d}", gender, language, post(multilingual, on_content), subject)
            )
    return pd.DataFrame(rows, columns=["Student id", "Gender", "First language", "Post", "Subject"])
