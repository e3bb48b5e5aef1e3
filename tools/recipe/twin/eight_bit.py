"""BERT and its adapters, held fixed and run in eight-bit integers, for a CPU."""

import torch
from torch import Tensor

from recipe.twin.encoders import AdaptedBertEncoder

_LARGEST = 127


class EightBitStates:
    """Stands in for an encoder's `states`. With `remember`, each row is computed only once."""

    def __init__(self, encoder: AdaptedBertEncoder, remember: bool) -> None:
        self._encoder = encoder
        self._known: dict[bytes, Tensor] | None = {} if remember else None
        narrowed = [_narrowed(kernel.detach()) for kernel in encoder.adapted_kernels()]
        self._kernels = [(kernel.T.contiguous(), scales.T) for kernel, scales in narrowed]

    @torch.no_grad()
    def __call__(self, characters: Tensor) -> Tensor:
        if self._known is None:
            return self._encoder.run_bert(characters, self._product, 0.0)
        lengths = (characters > 0).sum(1).tolist()
        keys = [row[row > 0].tobytes() for row in characters.numpy()]
        if new := [at for at, key in enumerate(keys) if key not in self._known]:
            some = characters[new, : max(lengths[at] for at in new)]
            for at, states in zip(
                new, self._encoder.run_bert(some, self._product, 0.0), strict=True
            ):
                self._known[keys[at]] = states[: lengths[at]].half()
        return torch.nn.utils.rnn.pad_sequence([self._known[key] for key in keys], True).float()

    def _product(self, at: int, inputs: Tensor) -> Tensor:
        (kernel, column_scales), (rows, scales) = self._kernels[at], _narrowed(inputs.flatten(0, 1))
        sums = torch._int_mm(rows, kernel) * scales
        return torch.addcmul(self._encoder.biases[at], sums, column_scales).unflatten(
            0, inputs.shape[:2]
        )


def _narrowed(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = rows.abs().amax(1, keepdim=True) / _LARGEST
    return (rows / scales).round_().to(torch.int8), scales
