"""The network behind knowledge tracing, and its training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from edufair_core.arrays import Bools, Floats, Ints
from edufair_core.errors import InputError
from edufair_core.modelling.encoders.device import best_device
from edufair_core.runtime.progress import Pace, Progress
from edufair_core.stats.roc import roc_curve
from edufair_core.stats.sample import Sample

UNITS = 200
DROPOUT = 0.5
BATCH = 32
RATE = 0.01
CLIP = 5.0
PATIENCE = 10
MOST_EPOCHS = 500
# Unless the epochs are given, training ends after about this many events.
EVENT_BUDGET = 3_000_000
# A longer history is learned in pieces with the state carried on, which bounds the memory.
WINDOW = 200
_VALIDATION_SHARE = 0.1
_BATCHES_SORTED_TOGETHER = 20
_TRACING_BATCH = 128

State = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Window:
    """Some steps of some students' logs. Arrays have a row for a student, a column for a step.

    `real` is false for padding, and `has_next` is false for a student's last event too.
    """

    sequences: Ints
    index: Ints
    real: Tensor
    has_next: Tensor
    skill: Tensor
    correct: Tensor
    next_skill: Tensor
    next_correct: Tensor


@dataclass(frozen=True, eq=False)
class Events:
    skill: Ints
    correct: Bools
    starts: Ints
    skills: int

    def lengths(self, sequences: Ints) -> Ints:
        return np.asarray(self.starts[sequences + 1] - self.starts[sequences])

    def longest_first(self, sequences: Ints) -> Ints:
        return sequences[np.argsort(-self.lengths(sequences), kind="stable")]

    def window(self, sequences: Ints, offset: int, steps: int, device: Any = "cpu") -> Window:
        index = self.starts[sequences, None] + offset + np.arange(steps)
        last = self.starts[sequences + 1, None] - 1
        now, following = np.minimum(index, last), np.minimum(index + 1, last)
        arrays = [index <= last, index < last]
        for at in (now, following):
            arrays += [self.skill[at].astype(np.int64), self.correct[at].astype(np.float32)]
        return Window(sequences, now, *(torch.from_numpy(a).to(device) for a in arrays))

    def windows(self, sequences: Ints, device: Any) -> Iterator[Window]:
        """Yield the sequences in pieces. They must be ordered with the longest first."""
        lengths = self.lengths(sequences)
        for offset in range(0, lengths[0], WINDOW):
            steps = min(WINDOW, lengths[0] - offset)
            yield self.window(sequences[lengths > offset], offset, steps, device)


class Network(nn.Module):
    def __init__(self, skills: int, generator: torch.Generator) -> None:
        super().__init__()
        self.skills = skills
        self.lstm = nn.LSTM(2 * skills, UNITS, batch_first=True)
        self.output = nn.Linear(UNITS, skills)
        # Drawn again from a generator of its own: torch's is shared by a server's visitors.
        for weights in self.parameters():
            nn.init.uniform_(weights, -(UNITS**-0.5), UNITS**-0.5, generator)

    @classmethod
    def of(cls, weights: Sequence[tuple[str, Floats]]) -> "Network":
        tensors = {name: torch.tensor(values) for name, values in weights}
        network = cls(len(tensors["output.bias"]), torch.Generator())
        network.load_state_dict(tensors)
        return network.to(best_device())

    def weights(self) -> tuple[tuple[str, Floats], ...]:
        return tuple((name, t.cpu().numpy().copy()) for name, t in self.state_dict().items())

    def forward(
        self, window: Window, state: State | None = None, dropout: torch.Generator | None = None
    ) -> tuple[Tensor, State]:
        """Return the log-odds of a right answer on each skill after each step, and the state."""
        skill, students = window.skill[..., None], len(window.skill)
        x = torch.zeros(*window.skill.shape, 2 * self.skills, device=skill.device)
        x.scatter_(2, skill, 1.0).scatter_(2, skill + self.skills, window.correct[..., None])
        carried = state and tuple(part[:, :students].detach().contiguous() for part in state)
        hidden, after = self.lstm(x, carried)
        if dropout is not None:
            kept = torch.rand(hidden.shape, generator=dropout) >= DROPOUT
            hidden = hidden * kept.to(hidden.device) / (1 - DROPOUT)
        return self.output(hidden), after


def _pick(values: Tensor, skill: Tensor) -> Tensor:
    return values.gather(2, skill[..., None])[..., 0]


def _mean(values: Tensor, among: Tensor) -> Tensor:
    return (values * among).sum() / among.sum().clamp(min=1)


def next_answer_loss(logits: Tensor, window: Window) -> Tensor:
    guess = _pick(logits, window.next_skill)
    losses = binary_cross_entropy_with_logits(guess, window.next_correct, reduction="none")
    return _mean(losses, window.has_next)


def penalty_terms(logits: Tensor, window: Window) -> tuple[Tensor, Tensor, Tensor]:
    """Return the loss on the answer just seen, and the mean size and square of the jumps."""
    guess = _pick(logits, window.skill)
    seen = binary_cross_entropy_with_logits(guess, window.correct, reduction="none")
    jumps, real = logits.sigmoid().diff(dim=1), window.real[:, 1:]
    sizes, squares = jumps.abs().mean(2), jumps.square().mean(2)
    return _mean(seen, window.real), _mean(sizes, real), _mean(squares, real)


def loss(logits: Tensor, window: Window, penalties: Sequence[float]) -> Tensor:
    total = next_answer_loss(logits, window)
    if any(penalties):
        for weight, term in zip(penalties, penalty_terms(logits, window), strict=True):
            total = total + weight * term
    return total


def _batches(events: Events, sequences: Ints, rng: np.random.Generator) -> list[Ints]:
    """Return random batches of sequences of like length, so that little of each is padding."""

    def cut(items: Ints, size: int) -> list[Ints]:
        return np.split(items, range(size, len(items), size))

    heaps = cut(rng.permutation(sequences), BATCH * _BATCHES_SORTED_TOGETHER)
    batches = [batch for heap in heaps for batch in cut(events.longest_first(heap), BATCH)]
    return [batches[index] for index in rng.permutation(len(batches))]


def train(
    events: Events,
    sequences: Ints,
    penalties: Sequence[float],
    epochs: int | None,
    seed: int,
    progress: Progress,
) -> Network:
    """Train a network on these sequences, and return it as it was in its best epoch.

    A tenth of the students are kept back, and the best epoch has their highest next-answer AUC.
    """
    rng, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    several = rng.permutation(sequences[events.lengths(sequences) > 1])
    checked = several[: max(5, round(_VALIDATION_SHARE * len(several)))]
    later = [np.arange(events.starts[one] + 1, events.starts[one + 1]) for one in checked.tolist()]
    if len(several) < 10 or len(np.unique(events.correct[answers := np.concatenate(later)])) < 2:
        raise InputError(
            "Knowledge tracing needs more students with several answers, right and wrong. Use "
            "per-skill counts instead."
        )
    learning, device = np.setdiff1d(sequences, checked), best_device()
    size = int(events.lengths(learning).sum())
    epochs = epochs or int(np.clip(EVENT_BUDGET // size, 1, MOST_EPOCHS))
    network = Network(events.skills, generator).to(device)
    optimiser = torch.optim.Adam(network.parameters(), lr=RATE, fused=True)
    best, best_epoch, kept = -1.0, 0, network.weights()
    pace = Pace(progress, "", 0)
    for epoch in range(epochs):
        pace.task = f"Tracing knowledge, pass {epoch + 1}"
        pace.total = size * min(epochs, best_epoch + PATIENCE + 1)
        for batch in _batches(events, learning, rng):
            state = None
            for window in events.windows(batch, device):
                logits, state = network(window, state, generator)
                optimiser.zero_grad()
                torch.autograd.backward(loss(logits, window, penalties))
                nn.utils.clip_grad_norm_(network.parameters(), CLIP)
                optimiser.step()
                pace.advance(int(window.real.sum()))
        forecast = trace(network, events, progress, checked)[1][answers]
        auc = roc_curve(
            Sample(forecast, events.correct[answers], np.ones(len(answers)), answers)
        ).auc
        if auc > best:
            best, best_epoch, kept = auc, epoch, network.weights()
        if epoch - best_epoch >= PATIENCE:
            break
    return Network.of(kept)


@torch.no_grad()
def trace(
    network: Network, events: Events, progress: Progress, sequences: Ints | None = None
) -> tuple[Floats, Floats]:
    """Return each sequence's last state, and each event's forecast (NaN for a first event)."""
    count, device = len(events.starts) - 1, next(network.parameters()).device
    ordered = events.longest_first(np.arange(count) if sequences is None else sequences)
    states = np.full((count, events.skills), np.nan, dtype=np.float32)
    forecast = np.full(len(events.skill), np.nan, dtype=np.float32)
    for start in range(0, len(ordered), _TRACING_BATCH):
        state = None
        for window in events.windows(ordered[start : start + _TRACING_BATCH], device):
            progress.check()
            logits, state = network(window, state)
            last = window.real.sum(1) - 1
            states[window.sequences] = logits[torch.arange(len(last)), last].sigmoid().cpu().numpy()
            chances = _pick(logits, window.next_skill).sigmoid()[window.has_next]
            forecast[window.index[window.has_next.cpu().numpy()] + 1] = chances.cpu().numpy()
    return states, forecast
