"""Every debiaser on three real tables: python -m benchmarks.compare_real"""

from benchmarks.real_data import DROPOUT, OULAD, PORTUGUESE
from edufair_core import compare, read_table
from edufair_core.analyses.compare.leaderboard import Skipped
from edufair_core.analyses.compare.section import COMPARISON
from edufair_core.analyses.compare.sentences import answer

TABLES = {"Dropout": DROPOUT, "OULAD": OULAD, "Portuguese": PORTUGUESE}
MARKS = {"better": " ↓", "worse": " ↑", "unclear": ""}


def cell(row):
    if isinstance(row, Skipped):
        return "not run"
    judgement = row.judgement
    gap = f"{100 * judgement.size_after:.1f}{MARKS[judgement.gap.verdict]}"
    if judgement.gap.overshoots:
        gap += " R"
    if judgement.levelled:
        gap += " L"
    abroca = f"{row.abroca.after.value:.3f}{MARKS[row.abroca.verdict]}"
    return f"{judgement.auc.after.value:.3f} / {abroca} / {gap}"


def main():
    found = {
        name: compare(read_table(path), study.updated(use="support")).results.of(COMPARISON)
        for name, (path, study) in TABLES.items()
    }
    print(f"| Method | {' | '.join(f'{name}: {c.attribute}' for name, c in found.items())} |")
    print("|---" * 4 + "|")
    print(f"| none | {' | '.join(cell(c.unchanged) for c in found.values())} |")
    for rows in zip(*(comparison.attempts for comparison in found.values()), strict=True):
        print(f"| `{rows[0].recipe.id}` | {' | '.join(map(cell, rows))} |")
    print()
    for name, comparison in found.items():
        print(f"- **{name}.** {answer(comparison)}")


if __name__ == "__main__":
    main()
