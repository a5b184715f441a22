"""Telling what kind of model was supplied, without opening it."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from edufair_core.data.readers.reading import read_file
from edufair_core.errors import InputError
from edufair_core.modelling.fitted.contract import FittedModel, ModelFile
from edufair_core.modelling.fitted.estimator import Estimator
from edufair_core.modelling.fitted.onnx_file import OnnxFile
from edufair_core.modelling.fitted.saved_file import LoadedModel, SavedFile
from edufair_core.modelling.saved.model import SavedModel
from edufair_core.study import Study
from edufair_core.study.fitted import RivalModel

MOST_MEGABYTES = 200
_PICKLE_TYPES = ("pkl", "pickle", "joblib")
EXPORT_LINES = (
    "from skl2onnx import to_onnx\n"
    "exported = to_onnx(model, X[:1])\n"
    'open("model.onnx", "wb").write(exported.SerializeToString())'
)
# A pickle's first byte, and those of joblib's compressions: gzip, bzip2, xz, LZMA, LZ4 and zlib.
_PICKLE_STARTS = (
    *(b"\x80", b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x5d\x00", b"\x04\x22\x4d"),
    *(b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda"),
)


class PickleRefusedError(InputError):
    """Its message is the `reason`, followed by the lines that export a model."""

    def __init__(self, name: str) -> None:
        self.reason = (
            f'"{name}" looks like a pickle or joblib file. Opening one can run any code, so '
            "EduFair never does. Ask its maker to export it to ONNX, where X is the table that it "
            "was trained on:"
        )
        super().__init__(f"{self.reason}\n{EXPORT_LINES}")


def model_file(name: str, content: bytes) -> ModelFile:
    _check_size(name, len(content))
    if content.startswith(_PICKLE_STARTS) or name.lower().rpartition(".")[2] in _PICKLE_TYPES:
        raise PickleRefusedError(name)
    return (SavedFile if re.match(rb"\s*\{", content) else OnnxFile)(name, content)


def _check_size(name: str, size: int) -> None:
    if size > MOST_MEGABYTES * 1e6:
        raise InputError(
            f'"{name}" is larger than {MOST_MEGABYTES} MB. Export a smaller model, or audit a '
            "column of its scores."
        )


def fitted_models(given: object) -> list[FittedModel]:
    """Take None, one model, a list of them, or a mapping from their names."""
    if isinstance(given, Mapping):
        return [replace(_fitted_model(own), name=str(name)) for name, own in given.items()]
    several = list(given) if isinstance(given, list | tuple) else [given]
    models = [_fitted_model(own) for own in several if own is not None]
    names = [model.name for model in models]
    # Vendors tend to call their files alike, and their folders then tell them apart.
    return [
        replace(model, name=f"{Path(own).absolute().parent.name}/{model.name}")
        if names.count(model.name) > 1 and isinstance(own, str | os.PathLike)
        else model
        for own, model in zip(several, models, strict=False)
    ]


def with_places_for(models: Sequence[FittedModel], study: Study, as_rivals: bool) -> Study:
    """Return the study with choices for each model. The first is audited unless a score is.

    Only `as_rivals` are models added beside the one that is audited.
    """
    spare = len(models) - len(study.rival_models) - (study.fitted is not None)
    if spare > 0 and not (study.score or study.model or study.fitted):
        study, spare = study.updated(fitted={}), spare - 1
    if spare <= 0:
        return study
    if not as_rivals:
        raise InputError(
            'Give either one fitted model, or "score" or "model", not both. To compare them, use '
            "compare_models."
        )
    return study.updated(rival_models=[*study.rival_models, *[RivalModel()] * spare])


def _fitted_model(given: object) -> FittedModel:
    """Take the path of a model file, a model from `load_model`, or any fitted object."""
    if isinstance(given, str | os.PathLike):
        if (path := Path(given)).is_file():
            _check_size(path.name, path.stat().st_size)
        return model_file(path.name, read_file(path))
    if isinstance(given, SavedModel):
        return LoadedModel("saved model", given)
    return Estimator(type(given).__name__, given)
