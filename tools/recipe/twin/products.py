"""BERT's matrix products: exact, or in eight-bit integers, which a CPU does twice as fast."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from recipe.twin.bert import Product

ADAPTER_SCALE = 0.3
_LARGEST, _TINY = 127, 1e-30


class FloatProduct(NamedTuple):
    kernel: Tensor  # [units, width]
    bias: Tensor

    def __call__(self, rows: Tensor) -> Tensor:
        return functional.linear(rows.to(self.kernel.dtype), self.kernel, self.bias).float()


class EightBitProduct(NamedTuple):
    kernel: Tensor  # [units, width]
    scales: Tensor  # [units]
    bias: Tensor

    @classmethod
    def of(cls, kernel: Tensor, bias: Tensor) -> "EightBitProduct":
        narrow, scales = _narrowed(kernel)
        return cls(narrow, scales[:, 0], bias)

    def __call__(self, rows: Tensor) -> Tensor:
        return _ByFixedKernel.apply(rows, self.kernel) * self.scales + self.bias


class AdaptedProduct(NamedTuple):
    fixed: Product
    down: Tensor  # [width, rank]
    up: Tensor  # [rank, units]
    precision: torch.dtype

    def __call__(self, rows: Tensor) -> Tensor:
        low, down, up = (each.to(self.precision) for each in (rows, self.down, self.up))
        return self.fixed(rows) + low @ down @ (up * ADAPTER_SCALE)


class _ByFixedKernel(torch.autograd.Function):
    """The gradient is narrowed as the rows are, and takes no account of their rounding."""

    @staticmethod
    def forward(context: Any, rows: Tensor, kernel: Tensor) -> Tensor:
        context.save_for_backward(kernel)
        return _times(rows, kernel.T)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _times(gradient, *context.saved_tensors), None


def _times(rows: Tensor, kernel: Tensor) -> Tensor:
    narrow, scales = _narrowed(rows)
    return torch._int_mm(narrow, kernel) * scales


def _narrowed(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = rows.abs().amax(1, keepdim=True).clamp(min=_TINY) / _LARGEST
    return (rows * scales.reciprocal()).round().to(torch.int8), scales
