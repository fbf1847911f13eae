"""What the study's table says, put to the test of a run."""

from typing import NamedTuple

from termkernel.confidence.inference import Estimate
from termkernel.evaluation.comparison import MAIN, Comparison
from termkernel.reporting.findings import at_sizes

SIZES = ("20", "100", "250", "500", "1000", "1880", "5100")
# A claim, its winner, whom that beats, and where.
CLAIMS = (
    ("CW beats T at every size.", "CW", ("T",), SIZES),
    ("EW beats T at every size.", "EW", ("T",), SIZES),
    ("TS beats T at every size.", "TS", ("T",), SIZES),
    ("EW is the best up to 1000 documents.", "EW", ("T", "CW", "TS"), SIZES[:5]),
    ("TS is the best at 5100 documents.", "TS", ("T", "CW", "EW"), SIZES[-1:]),
)
OUTCOMES = ("significantly behind", "not ahead", "ahead", "significantly ahead")
VERDICTS = ("Contradicted", "Not borne out", "Holds in the means", "Holds")


class Judgement(NamedTuple):
    claim: str
    verdict: str
    evidence: str


def judge_claims(comparison: Comparison) -> list[Judgement]:
    """A claim is as strong as its weakest comparison. Those the run cannot test are left out."""
    judgements = []
    run = list(comparison.scores[MAIN])
    for claim, winner, losers, sizes in CLAIMS:
        tested = [size for size in sizes if size in run]
        if not tested or not {winner, *losers} <= comparison.against.keys():
            continue
        grades = {
            size: min(_grade(comparison.against[loser][size][winner]) for loser in losers)
            for size in tested
        }
        parts = [
            f"{OUTCOMES[grade]} "
            + at_sizes((s for s in tested if grades[s] == grade), run, denied=grade == 1)
            for grade in sorted(set(grades.values()), reverse=True)
        ]
        evidence = f"{winner} is {'; '.join(parts)}."
        if len(tested) < len(sizes):
            evidence += f" The run has only {len(tested)} of the claim's {len(sizes)} sizes."
        judgements.append(Judgement(claim, VERDICTS[min(grades.values())], evidence))
    return judgements


def _grade(difference: Estimate) -> int:
    """A place in `OUTCOMES`."""
    return 1 + (difference.value > 0) + difference.sign
