"""A saved model as JSON. Loading builds only the classes listed here, and runs no stored code."""

import json
import os
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from edufair_core.cohort.groups import GroupRule
from edufair_core.cohort.inputs.supplied import Scale
from edufair_core.data.readers.reading import read_file
from edufair_core.debias.after.balanced_list import BalancedScores
from edufair_core.debias.after.calibrated import BaseRateLottery
from edufair_core.debias.after.cutoff_table import CutoffTable
from edufair_core.debias.after.group_cutoffs import CutoffsByGroup
from edufair_core.debias.after.mark_correction import MarkCorrection
from edufair_core.debias.after.on_risks import OnRisks
from edufair_core.debias.after.projection import Projection
from edufair_core.debias.base import Removal
from edufair_core.debias.during.reduction import Mixture
from edufair_core.debias.group_guess import GroupGuess
from edufair_core.debias.lookup import Lookup
from edufair_core.debias.risk_curve import RiskCurve
from edufair_core.errors import InputError
from edufair_core.modelling.encoders.columns import (
    CategoryColumn,
    ColumnEncoder,
    NumberColumn,
    VectorColumn,
)
from edufair_core.modelling.encoders.contract import ReadyMade
from edufair_core.modelling.encoders.pretrained import Pretrained
from edufair_core.modelling.encoders.skills import SkillCounts
from edufair_core.modelling.encoders.tfidf import Tfidf
from edufair_core.modelling.encoders.tracer import KnowledgeTracer
from edufair_core.modelling.learners import Constant, Linear
from edufair_core.modelling.learners.marks import Line
from edufair_core.modelling.pipeline import Pipeline
from edufair_core.modelling.saved.encoders import SourceReader
from edufair_core.modelling.saved.model import SavedModel
from edufair_core.modelling.saved.trees import BoostedTrees, Booster, Forest, SummedTrees, Tree
from edufair_core.modelling.saved.usual_values import UsualValues

FORMAT = 4
_KIND = "edufair-model"

# These tags and their classes' field names are the file format. A field that a later format adds
# has a default, which earlier files get. On loading, each field is checked against its annotation.
_PARTS: dict[str, Any] = {
    "model": SavedModel,
    "pipeline": Pipeline,
    "scale": Scale,
    "usual-values": UsualValues,
    "group-rule": GroupRule,
    "encoder": ColumnEncoder,
    "number-column": NumberColumn,
    "category-column": CategoryColumn,
    "vector-column": VectorColumn,
    "reader": SourceReader,
    "tfidf": Tfidf,
    "pretrained": Pretrained,
    "ready-made": ReadyMade,
    "skill-counts": SkillCounts,
    "knowledge-tracer": KnowledgeTracer,
    "removal": Removal,
    "constant": Constant,
    "linear": Linear,
    "tree": Tree,
    "forest": Forest,
    "boosted-trees": BoostedTrees,
    "booster": Booster,
    "mixture": Mixture,
    "base-rate-lottery": BaseRateLottery,
    "projection": Projection,
    "group-cutoffs": CutoffsByGroup,
    "cutoff-table": CutoffTable,
    "balanced-scores": BalancedScores,
    "on-risks": OnRisks,
    "risk-curve": RiskCurve,
    "lookup": Lookup,
    "group-guess": GroupGuess,
    "line": Line,
    "summed-trees": SummedTrees,
    "mark-correction": MarkCorrection,
}
_TAGS = {part: tag for tag, part in _PARTS.items()}


def model_bytes(model: SavedModel) -> bytes:
    content = _encode(model)
    file = {"kind": _KIND, "format": FORMAT, "sha256": _digest(content), "content": content}
    return json.dumps(file, separators=(",", ":"), allow_nan=False).encode()


def load_model(path: str | os.PathLike[str]) -> SavedModel:
    """Open a saved model in this process. A damaged file raises `InputError`."""
    return parse_model(read_file(path), Path(path).name)


def parse_model(data: bytes, name: str) -> SavedModel:
    try:
        file = json.loads(data)
    except (ValueError, RecursionError):
        file = None
    if not isinstance(file, dict) or file.get("kind") != _KIND:
        raise InputError(
            f'"{name}" is not an EduFair model, or is cut off. Save one on the Debias page or with '
            "`edufair audit --save-model`."
        )
    if file.get("format") not in range(1, FORMAT + 1):
        raise InputError(
            f'"{name}" has format {file.get("format")!r}, and this EduFair reads up to {FORMAT}. '
            "Install a newer EduFair."
        )
    try:
        model = _decode(file["content"]) if file["sha256"] == _digest(file["content"]) else None
    except (LookupError, TypeError, ValueError, RecursionError):
        model = None
    if not isinstance(model, SavedModel):
        raise InputError(f'"{name}" has been changed or damaged since it was saved. Save it again.')
    return model


def _digest(content: Any) -> str:
    return sha256(json.dumps(content).encode()).hexdigest()


def _encode(value: Any) -> Any:
    """Return a value as JSON data, in which each object has one key that says what it holds."""
    if tag := _TAGS.get(type(value)):
        return {tag: {field.name: _encode(getattr(value, field.name)) for field in fields(value)}}
    if isinstance(value, np.ndarray) and value.dtype == np.float32:
        # A network has millions of these, which as decimals would take four times the room.
        return {"float32": [value.shape, b64encode(value.astype("<f4").tobytes()).decode()]}
    if isinstance(value, np.ndarray):
        return {"array": value.tolist()}
    if isinstance(value, Mapping):
        return {"mapping": dict(value)}
    return [_encode(item) for item in value] if isinstance(value, tuple) else value


def _decode(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_decode, value))
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    if tag == "array":
        if (array := np.array(content)).dtype.kind not in "biuf":
            raise ValueError("An array must hold numbers.")
        return array
    if tag == "float32":
        return np.frombuffer(b64decode(content[1]), "<f4").reshape(content[0])
    if tag == "mapping":
        return dict(content)
    given = {name: _decode(item) for name, item in dict(content).items()}
    return _validator(tag).validate_python(given)


@cache
def _validator(tag: str) -> TypeAdapter[Any]:
    # pydantic takes no settings for a bare dataclass, but passes those of a union on to it.
    settings = ConfigDict(arbitrary_types_allowed=True, extra="forbid")
    return TypeAdapter(_PARTS[tag] | None, config=settings)
