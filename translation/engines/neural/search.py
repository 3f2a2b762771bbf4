"""Batched beam search. A sentence's result does not depend on the others in its batch."""

import torch

from translation.engines.neural.network import Network, Sources
from translation.engines.neural.subwords import END, KEEP, PAD, START, UNKNOWN


@torch.inference_mode()
def beam_search(network: Network, sources: Sources, beam: int) -> list[list[int]]:
    """For each source the target ids, without END, that have the best log-probability per subword."""
    text, picture, state = network.encode(sources)
    count, device = len(state), state.device
    best: list[list[int]] = [[] for _ in range(count)]
    best_scores = [-torch.inf] * count

    # One row for each sentence that is still being searched.
    sentences = torch.arange(count, device=device)
    limits = 2 * (sources.ids != PAD).sum(1) + 5
    keeps = (sources.ids == KEEP).sum(1)
    room = torch.full((count,), beam, device=device)  # each finished hypothesis narrows the beam by one
    state = state.expand(-1, beam, -1)
    history = torch.full((count, beam, 1), START, device=device)
    scores = torch.full((count, beam), -torch.inf, device=device)
    scores[:, 0] = 0

    while len(sentences):
        length = history.shape[-1]
        embedded = network.embed(history[..., -1])
        step = network.step(network.proposal_input(embedded), state, text, picture)
        logits = network.logits(network.read_out(step.state, embedded, step.context))
        log_probabilities = logits.log_softmax(-1)
        _forbid(log_probabilities, history, keeps, at_limit=limits <= length)
        scores, choices = log_probabilities.add_(scores[..., None]).flatten(1).topk(beam)
        scores.masked_fill_(torch.arange(beam, device=device) >= room[:, None], -torch.inf)

        rows = torch.arange(len(sentences), device=device)[:, None]
        parents, ids = choices // log_probabilities.shape[-1], choices % log_probabilities.shape[-1]
        history = torch.cat([history[rows, parents], ids[..., None]], -1)
        state = step.state[rows, parents]

        finished = (ids == END) & scores.isfinite()
        owners = sentences[finished.nonzero()[:, 0]].tolist()
        for owner, score, found in zip(
            owners, scores[finished].tolist(), history[finished].tolist(), strict=True
        ):
            if score / length > best_scores[owner]:
                best_scores[owner], best[owner] = score / length, found[1:-1]
        room = room - finished.sum(1)
        scores = scores.masked_fill(finished, -torch.inf)

        alive = scores.isfinite().any(1)
        if not alive.all():
            text, picture = text.select(alive), picture and picture.select(alive)
            sentences, limits, keeps, room = sentences[alive], limits[alive], keeps[alive], room[alive]
            state, history, scores = state[alive], history[alive], scores[alive]
    return best


def _forbid(
    log_probabilities: torch.Tensor, history: torch.Tensor, keeps: torch.Tensor, at_limit: torch.Tensor
) -> None:
    """No empty output, no more KEEPs than the source has, and nothing but END at the length limit."""
    log_probabilities[..., KEEP].masked_fill_((history == KEEP).sum(-1) >= keeps[:, None], -torch.inf)
    log_probabilities[..., [PAD, UNKNOWN, START]] = -torch.inf
    if history.shape[-1] == 1:
        log_probabilities[..., END] = -torch.inf
    if at_limit.any():
        log_probabilities[at_limit, :, END + 1 :] = -torch.inf
