"""Every debiaser on three real tables: python -m benchmarks.compare_real"""

from benchmarks.real_data import DROPOUT, OULAD, PORTUGUESE
from edufair_core import compare, read_table
from edufair_core.analyses.compare.section import COMPARISON
from edufair_core.analyses.compare.sentences import answer

TABLES = {"Dropout": DROPOUT, "OULAD": OULAD, "Portuguese": PORTUGUESE}
MARKS = {"better": " ↓", "worse": " ↑", "unclear": ""}


def cell(auc, abroca, gap, marks=("", "")):
    return f"{auc.value:.3f} / {abroca.value:.3f}{marks[0]} / {100 * gap.value:.1f}{marks[1]}"


def row_cell(row):
    if not row.ran:
        return row.trial.reason
    marks = MARKS[row.abroca.verdict], MARKS[row.gap.verdict] + " L" * row.levels_down
    return cell(row.auc.after, row.abroca.after, row.gap.after, marks)


def main():
    found = {
        name: compare(read_table(path), study.updated(use="support")).results.of(COMPARISON)
        for name, (path, study) in TABLES.items()
    }
    print(f"| Method | {' | '.join(f'{name}: {c.attribute}' for name, c in found.items())} |")
    print("|---" * 4 + "|")
    print(f"| none | {' | '.join(cell(c.auc, c.abroca, c.gap) for c in found.values())} |")
    for rows in zip(*(comparison.rows for comparison in found.values()), strict=True):
        print(f"| `{rows[0].recipe.id}` | {' | '.join(map(row_cell, rows))} |")
    print()
    for name, comparison in found.items():
        print(f"- **{name}.** {answer(comparison)}")


if __name__ == "__main__":
    main()
