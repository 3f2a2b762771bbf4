"""The output layer and its cross-entropy with label smoothing, in less time and memory than torch's own."""

from typing import Any

import torch
from torch import Tensor

LABEL_SMOOTHING = 0.1
CPU_ROWS = 256  # of logits at a time, so that they stay in the processor's cache


class SmoothedLoss(torch.autograd.Function):
    """The mean loss of the logits `hidden @ weight.T + bias`. Its gradient is worked out in the same pass.

    torch's cross_entropy goes through several float32 copies of all the logits, and a CPU waits for memory.
    """

    @staticmethod
    def forward(context: Any, hidden: Tensor, weight: Tensor, bias: Tensor, expected: Tensor) -> Tensor:
        size = len(hidden) if hidden.is_cuda else CPU_ROWS
        by_hidden, by_weight, by_bias = [], torch.zeros_like(weight), torch.zeros_like(bias)
        total = bias.new_zeros(())
        weight, bias = weight.to(hidden.dtype), bias.to(hidden.dtype)
        for rows, right in zip(hidden.split(size), expected[:, None].split(size), strict=True):
            logits = torch.addmm(bias, rows, weight.T).float()
            slope = logits.softmax(-1)
            log_normaliser = logits.amax(1) - slope.amax(1).log()
            wanted = torch.lerp(logits.gather(1, right)[:, 0], logits.mean(1), LABEL_SMOOTHING)
            total += (log_normaliser - wanted).sum()

            slope.sub_(LABEL_SMOOTHING / len(bias))
            slope.scatter_add_(1, right, slope.new_full(right.shape, LABEL_SMOOTHING - 1))
            by_bias += slope.sum(0)
            slope = slope.to(hidden.dtype)
            by_hidden.append(slope @ weight)
            by_weight += slope.T @ rows
        context.gradients = torch.cat(by_hidden), by_weight, by_bias
        return total / len(hidden)

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        share = outer / len(context.gradients[0])
        return *(gradient.mul_(share) for gradient in context.gradients), None
