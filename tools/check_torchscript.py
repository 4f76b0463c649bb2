"""Compiles the TorchScript on standard input, and compares it with arithmetic on plain numbers."""

import math
import random
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch

UNIT = torch.jit.CompilationUnit(sys.stdin.read())
NOT_FINITE = (math.nan, math.inf, -math.inf)
Tensor = Any


def elements(x: Tensor) -> list[float]:
    values = x.detach().to_dense().flatten().tolist()
    return [abs(value) if x.is_complex() else float(value) for value in values]


def expect(actual: Sequence[float], expected: Sequence[float]) -> None:
    for left, right in zip(actual, expected, strict=True):
        is_same = math.isclose(left, right, rel_tol=1e-6, abs_tol=1e-12)
        assert is_same or (math.isnan(left) and math.isnan(right)), (actual, expected)


def draw(*shape: int, scale: float = 1) -> Tensor:
    return torch.tensor([random.gauss(0, scale) for _ in range(math.prod(shape))]).reshape(shape)


def forms(x: Tensor) -> list[Tensor]:
    """A vector in the types and layouts that a model may hold."""
    strided = torch.stack([x, x]).t()
    return [x, x.double(), x.bfloat16(), x.to_sparse(), x.clone().requires_grad_(), strided]


def with_gradient(gradient: Tensor) -> Tensor:
    parameter = torch.zeros(gradient.shape, dtype=gradient.dtype, requires_grad=True)
    parameter.grad = gradient.detach()
    return parameter


def spoiled(x: Tensor) -> Iterator[Tensor]:
    for place in (0, len(x) - 1, random.randrange(len(x))):
        copy = x.clone()
        copy[place] = random.choice(NOT_FINITE)
        yield copy


def check_numbers() -> None:
    xs = [torch.tensor(2.5), torch.tensor([[3]]), torch.tensor([True]), draw(1).requires_grad_()]
    expect(UNIT.numbers(xs), [elements(x)[0] for x in xs])


def check_norms() -> None:
    xs = [*forms(draw(9)), draw(3, 2, scale=1e30), draw(0), torch.complex(draw(2), draw(2))]
    before = [elements(x) for x in xs]
    expect(UNIT.norms(xs), [math.hypot(*values) for values in before])
    assert [elements(x) for x in xs] == before


def check_update_ratios() -> None:
    old = [draw(3, 4), draw(5), torch.zeros(2), torch.zeros(2)]
    new = [(old[0] + draw(3, 4, scale=0.1)).requires_grad_(), old[1].clone(), old[2], draw(2)]
    ratio = math.dist(elements(new[0]), elements(old[0])) / math.hypot(*elements(old[0]))
    expect(UNIT.update_ratios(new, [x.clone() for x in old]), [ratio, 0, 0, -1])


def check_non_finite_counts() -> None:
    xs = [*forms(torch.tensor([1, *NOT_FINITE, 0])), draw(4)]
    counts = [sum(not math.isfinite(value) for value in elements(x)) for x in xs]
    expect(UNIT.non_finite_counts(xs), counts)


def check_has_gradients() -> None:
    frozen = with_gradient(draw(2)).requires_grad_(False)
    unused = draw(2).requires_grad_()
    assert UNIT.has_gradients([with_gradient(draw(2)), frozen, unused]) == [True, False, False]


def check_gradients() -> None:
    gradient = draw(3)
    expect(elements(UNIT.gradients([with_gradient(gradient)])[0]), elements(gradient))


def check_are_trainable() -> None:
    assert UNIT.are_trainable([draw(1), draw(1).requires_grad_()]) == [False, True]


def check_zero_fractions() -> None:
    xs = forms(torch.tensor([0, 1e-30, -2, 0, 0]))
    expect(UNIT.zero_fractions(xs), [0.6] * len(xs))


def check_versions() -> None:
    parameter = with_gradient(draw(2))
    gradient = parameter.grad
    for count in range(25):
        assert UNIT.versions([parameter] * 2, [gradient, gradient.clone()]) == [count, -1]
        parameter.sum().backward()


def check_carryover() -> None:
    new, old = [draw(2, 3), draw(4).to_sparse()], [draw(2, 3), draw(4).to_sparse()]
    pairs = [pair for x, y in zip(new, old) for pair in zip(elements(x), elements(y))]
    expected = sum(x * y for x, y in pairs) / sum(y * y for _, y in pairs)
    expect([UNIT.carryover(new, old), UNIT.carryover([draw(2)], [torch.zeros(2)])], [expected, 0])


def check_all_finite() -> None:
    others = [torch.ones(8192), torch.ones(3)]
    # Zeros are what a matrix product might skip, and 1e30 overflows one.
    for size in (1, 4, 4095, 4096, 8196):
        for scale in (0, 1, 1e30):
            x = draw(size, scale=scale)
            for vector, is_finite in [(x, True), *((bad, False) for bad in spoiled(x))]:
                for form in forms(vector):
                    assert UNIT.all_finite([*others, form], []) == is_finite
                    parameters = [with_gradient(form), draw(1).requires_grad_()]
                    assert UNIT.all_finite(others, parameters) == is_finite


def check_copies() -> None:
    x = draw(3).requires_grad_()
    before = elements(x)
    copy = UNIT.copies([x])[0]
    x.detach().zero_()
    assert elements(copy) == before
    assert not copy.requires_grad


def check_samples() -> None:
    for x in [*forms(draw(9)), draw(40, 50), draw(4001)]:
        sample = UNIT.samples([x])[0]
        stride = 1 if x.numel() < 1000 else 3 if x.numel() < 3000 else 5
        assert elements(sample) == elements(x)[::stride]
        assert not sample.requires_grad
    x = draw(3)
    sample = UNIT.samples([x])[0]
    x.zero_()
    assert all(elements(sample))


def check_elements() -> None:
    for xs in ([draw(2, 3).t(), draw(1).requires_grad_()], [torch.tensor([[1], [5]])] * 2):
        expect(elements(UNIT.elements(xs)), [value for x in xs for value in elements(x)])


def check_output_statistics() -> None:
    for shape in [(6,), (2, 9), (2, 3, 4), (2, 9, 1, 2), (1, 8, 2, 1, 2)]:
        for low, high in [(0.5, math.nan), (-0.25, 0.25), (math.nan, math.nan)]:
            x = draw(*shape).mul(4).round().div(4)  # so that some lie on the limits
            values = elements(x)
            mean = math.fsum(values) / len(values)
            deviation = math.sqrt(math.fsum((value - mean) ** 2 for value in values) / len(values))
            width = math.prod(shape[2:]) if len(shape) >= 4 else 1
            units = math.prod(shape[1:]) // width
            live = [i // width % units for i, v in enumerate(values) if not (v <= low or v >= high)]
            flat = [1 - len(set(live)) / units, 1 - len(live) / len(values)]
            actual = UNIT.output_statistics([x, x], [low, low], [high, high])
            expect(actual, [mean, deviation, *flat] * 2)
            assert elements(x) == values


def check_are_plain_float32() -> None:
    x = draw(4, 3)
    assert UNIT.are_plain_float32([x, x[:2]]) == [True, True]
    others = [x[2:], x.t(), x.double(), x.to_sparse(), draw(0), torch.empty(2**24 + 1)]
    assert not any(UNIT.are_plain_float32(others))


def check_is_grad_enabled() -> None:
    for is_on in [True] * 25 + [False] * 25:  # often enough for the compiler to specialise
        with torch.set_grad_enabled(is_on):
            assert UNIT.is_grad_enabled() == is_on


def main() -> None:
    random.seed(1)
    source = Path("R/pkg-torch-measure.R").read_text(encoding="utf-8")
    names = sorted(set(re.findall(r'\bmeasure(?:_each)?\("(\w+)"', source)))
    assert names
    for name in names:  # A function that R calls must have a check.
        check: Callable[[], None] = globals()[f"check_{name}"]
        check()
        print("ok", name)


if __name__ == "__main__":
    main()
