"""Run by test_twin.py, since PyTorch and TensorFlow never share a process. Prints differences."""

import json
import sys

import torch
from recipe.twin.bert import Packing, compiled_layer, layer
from recipe.twin.products import AdaptedProduct, EightBitProduct, FloatProduct

WIDTH, HEADS = 32, 4
torch.manual_seed(0)
reference = torch.nn.TransformerEncoderLayer(WIDTH, HEADS, 64, 0, "gelu", 1e-12, batch_first=True)
linears = (reference.self_attn.out_proj, reference.linear1, reference.linear2)
kernels = [(reference.self_attn.in_proj_weight, reference.self_attn.in_proj_bias)]
kernels += [(each.weight, each.bias) for each in linears]
norms = [(each.weight, each.bias) for each in (reference.norm1, reference.norm2)]
mask = torch.arange(9) < torch.tensor([[9], [3], [6]])
inputs, direction = torch.randn(3, 9, WIDTH, requires_grad=True), torch.randn(18, WIDTH)


def with_gradient(outputs):
    return outputs, torch.autograd.grad((outputs * direction).sum(), inputs)[0]


def errors(run, kind):
    """Relative, in the outputs and in the gradient. A part of each kernel is in its adapter."""
    products = []
    for kernel, bias in kernels:
        down, up = 0.2 * torch.randn(kernel.shape[1], 2), torch.randn(2, len(kernel))
        fixed = kind((kernel - 0.3 * (down @ up).T).detach(), bias.detach())
        products.append(AdaptedProduct(fixed, down, up, torch.float32))
    packing = Packing.of(mask)
    found = run(packing.packed(inputs), packing, products, norms, HEADS, torch.ones(2, 1, 1))
    wanted = with_gradient(reference(inputs, src_key_padding_mask=~mask)[mask])
    return [
        ((a - b).norm() / b.norm()).item()
        for a, b in zip(with_gradient(found), wanted, strict=True)
    ]


run = compiled_layer() if sys.argv[1] == "compiled" else layer
print(json.dumps([errors(run, kind) for kind in (FloatProduct, EightBitProduct.of)]))
