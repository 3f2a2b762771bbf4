"""Cross-entropy with label smoothing, in less time and memory than torch's own."""

from typing import Any

import torch

LABEL_SMOOTHING = 0.1
CPU_ROWS = 16  # of logits at a time, so that they stay in the processor's cache


class SmoothedLoss(torch.autograd.Function):
    """The mean loss of N × vocabulary logits. Its gradient is worked out in the same pass.

    torch's cross_entropy goes through several float32 copies of all the logits, and a CPU waits for memory.
    """

    @staticmethod
    def forward(context: Any, logits: torch.Tensor, expected: torch.Tensor) -> torch.Tensor:
        size = len(logits) if logits.is_cuda else CPU_ROWS
        gradient, total = torch.empty_like(logits), logits.new_zeros((), dtype=torch.float32)
        for rows, right, slope in zip(
            logits.split(size), expected.split(size), gradient.split(size), strict=True
        ):
            log_probabilities = rows.float().log_softmax(-1)
            of_right = log_probabilities.gather(1, right[:, None])
            total -= (1 - LABEL_SMOOTHING) * of_right.sum() + LABEL_SMOOTHING * log_probabilities.mean(
                1
            ).sum()
            surplus = rows.float().softmax(-1).sub_(LABEL_SMOOTHING / rows.shape[1])
            slope.copy_(
                surplus.scatter_add_(1, right[:, None], torch.full_like(of_right, LABEL_SMOOTHING - 1))
            )
        context.gradient = gradient
        return total / len(logits)

    @staticmethod
    def backward(context: Any, outer: torch.Tensor) -> tuple[torch.Tensor, None]:
        return context.gradient.mul_(outer / len(context.gradient)), None
