"""The value labels of SPSS, Stata and SAS: which mean "missing", and the codes behind the rest."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

Codes = dict[str, dict[str, float]]
"""The number that each label stands for, by column."""

_NO_ANSWER = re.compile(
    r"missing|non-?\s?response|no (answer|response|data|information)|refus|don.?t know|unknown"
    r"|not (applicable|answered|asked|available|known|stated|reached|recorded|administered)"
    r"|does not apply|inapplicable|invalid|omitted|skip|^n/?a$|^dk$"
    r"|keine angabe|fehlend|wei(ß|ss) nicht|trifft nicht zu|verweigert|unbekannt"
    r"|manquant|non.r[ée]ponse|ne sait pas|sans (objet|r[ée]ponse)|non renseign"
    r"|perdido|no (sabe|contesta|responde|aplica)|sin (dato|respuesta|informaci)|^ns/n[cr]$"
    r"|n[ãa]o (sabe|respondeu|informado|se aplica)|sem (resposta|informa)|ignorado"
    r"|mancante|non (sa|risponde)\b|onbekend|weet niet|geen antwoord|ontbre",
    re.I,
)
# Surveys keep these for "refused", "not known" and the like: 7 to 9, 97 to 99, 777, 8888.
_RESERVED = re.compile(r"[7-9]|9+[5-9]|7{2,}|8{2,}")


def missing_codes(values: Collection[Any], labels: Mapping[Any, str]) -> list[float]:
    """Return the labelled numbers among a column's different `values` that mean no value."""
    labelled = [value for value in values if value in labels and not isinstance(value, str)]
    if not labelled:
        return []
    plain = [value for value in values if value not in labels]

    def is_missing(code: float) -> bool:
        said = bool(_NO_ANSWER.search(labels[code]))
        reserved = bool(_RESERVED.fullmatch(f"{code:.0f}"))
        if not plain:
            # Among categories, "Refused" may be what became of an application.
            return said and (code < 0 or reserved)
        if code < 0:
            # A scale from -1 to 1 has a name for its other end too.
            return said or (min(plain) >= 0 and -code not in labels)
        return said or (reserved and code > 90 and code > 2 * max(plain))

    return sorted(filter(is_missing, labelled))


def keep_codes(frame: pd.DataFrame, codes: Codes) -> None:
    # As one text, because pandas copies `attrs` whole whenever a column is taken.
    if codes:
        frame.attrs["codes"] = json.dumps(codes)


def codes_of(frame: pd.DataFrame) -> Codes:
    codes: Codes = json.loads(frame.attrs.get("codes", "{}"))
    return codes
