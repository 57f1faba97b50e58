import torch
from torch import nn

from training.int8 import speed_up_frozen_layers


def test_frozen_layers_in_8_bits_give_nearly_the_same_output_and_gradient():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(512, 768, bias=False), nn.Linear(768, 9000, bias=False))
    model.requires_grad_(False)
    rows, target = torch.randn(3, 5, 512, requires_grad=True), torch.randn(3, 5, 9000)

    def output_and_gradient():
        output = model(rows)
        return output, *torch.autograd.grad((output * target).sum(), rows)

    exact = output_and_gradient()
    speed_up_frozen_layers(model)
    for rounded, true in zip(output_and_gradient(), exact, strict=True):
        assert (rounded - true).norm() < 0.05 * true.norm()
    if torch.backends.cpu.get_cpu_capability() in {"AVX2", "AVX512"}:
        assert model[0].weight.numel() == 0


def test_a_layer_that_learns_still_gets_its_gradient():
    layer = nn.Linear(512, 512, bias=False)
    speed_up_frozen_layers(layer)
    layer(torch.ones(1, 512)).sum().backward()
    assert layer.weight.grad.eq(1).all()
