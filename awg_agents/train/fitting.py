"""Training on a fixed list of items, and scoring them: all that the stages but `rl` ask of torch.

The rest of such a stage (choosing data, sampling, playing) runs in the calling process.
"""

import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import torch

from awg_agents.data.identity import digest
from awg_agents.models import chatglm
from awg_agents.models.checkpoint import Checkpoint, choose_device
from awg_agents.support import terminal
from awg_agents.support.storage import draft_of, replacing_folder
from awg_agents.train.config import Optimisation, TrainConfig
from awg_agents.train.curriculum import chat_encoder
from awg_agents.train.learner import (
    CHECKPOINTS,
    LOG,
    Batch,
    Learner,
    Metrics,
    compute_dtype,
    keep_last_checkpoint,
    scorer_for,
)
from awg_agents.train.packing import Item, Scores, batched, token_cost
from awg_agents.train.processes import release_memory, run_on
from awg_env.errors import ConfigError
from awg_env.files import read_json

Loss = Callable[[Scores, Sequence[Item], Sequence[Item]], tuple[torch.Tensor, Metrics]]
"""From a micro-batch's scores, its items and the whole update's: its part of the update's means.

So how an update is split among micro-batches and processes does not change it.
"""
Logits = Callable[[Sequence[Item]], torch.Tensor]
_SHOWN = ("loss", "exact_answers", "pairs_won")

say = partial(terminal.say, stderr=True)


def sft_loss(
    scores: Scores, items: Sequence[Item], update: Sequence[Item]
) -> tuple[torch.Tensor, Metrics]:
    """The mean negative log-likelihood of the answers' tokens."""
    loss = -scores.log_probs.sum() / sum(len(item.answers[0]) for item in update)
    return loss, {"exact_answers": scores.exact.sum() / len(update)}


def fit(
    config: TrainConfig,
    settings: Optimisation,
    start: str,
    items: Sequence[Item],
    *,
    folder: Path,
    out: Path,
    loss: Loss = sft_loss,
) -> dict[str, Any]:
    """Train `start` on the items in their order, save it as `out`, and return statistics.

    Logs and checkpoints go to `folder`, and a second call resumes from them. With no items, the
    model passes on unchanged.
    """
    if not items:
        _copy_model(config, start, out)
        return {}
    totals = learn(config, settings, start, folder, out, partial(_fit, settings, items, loss))
    tokens = token_cost(items, settings.micro_batch_size)
    return {"examples": len(items), "tokens": tokens, **totals}


def _fit(settings: Optimisation, items: Sequence[Item], loss: Loss, learner: Learner) -> None:
    updates = batched(items, settings.batch_size)
    if learner.updates and learner.is_main:
        say(f"Resuming after update {learner.updates}")

    def loss_of(batch: Sequence[Item], logits: torch.Tensor) -> tuple[torch.Tensor, Metrics]:
        return loss(Scores.of(logits, batch), batch, updates[learner.updates])

    with terminal.progress_bar("Training") if learner.is_main else nullcontext() as show:
        for number in range(learner.updates, len(updates)):
            learner.checkpoint_if_due()
            parts = batched(updates[number], settings.micro_batch_size)
            batches = [Batch(part, partial(loss_of, part)) for part in parts]
            metrics = learner.update(batches, settings.rate_at(number, len(updates)))
            if show:
                shown = (f"{name} {metrics[name]:.3f}" for name in _SHOWN if name in metrics)
                show(number + 1, len(updates), "  ".join(shown))


def learn(
    config: TrainConfig,
    settings: Optimisation,
    start: str,
    folder: Path,
    out: Path,
    loop: Callable[[Learner], None],
) -> dict[str, Any]:
    """Unless `out` exists, run `loop` in each training process and save the model there."""
    if not out.exists():
        learner = partial(Learner, config, settings, _native_source(config, start), folder)
        try:
            run_on(config.hardware, partial(_learn, learner, loop, out))
        finally:
            # Only this process can clear up: when one worker fails, the rest are killed midway.
            keep_last_checkpoint(folder)
            for draft in (draft_of(out), *folder.rglob(".*.partial")):
                shutil.rmtree(draft) if draft.is_dir() else draft.unlink(missing_ok=True)
    shutil.rmtree(folder / CHECKPOINTS, ignore_errors=True)
    log = read_json(folder / LOG)
    return {name: log[name] for name in ("updates", "final_loss", "seconds")}


def _learn(new_learner: Callable[[], Learner], loop: Callable[[Learner], None], out: Path) -> None:
    loop(learner := new_learner())
    learner.finish(out)


def _native_source(config: TrainConfig, source: str) -> str:
    """A name that plain transformers can load from anywhere, since an adapter records its base."""
    checkpoint = Checkpoint.find(source)
    if not checkpoint.is_original_chatglm:
        folder = Path(checkpoint.source)
        return str(folder.resolve()) if folder.is_dir() else source
    converted = config.out.resolve() / "base" / digest(source)[:8]
    if not converted.exists():
        chatglm.convert(checkpoint.folder(), converted)
    return str(converted)


def _copy_model(config: TrainConfig, start: str, out: Path) -> None:
    source = _native_source(config, start)
    if out.exists():
        return
    if not Path(source).is_dir():
        raise ConfigError(f"{start} gave this stage nothing to learn from. Run sft before it.")
    say(f"There is nothing to learn from, so {out} is {start} unchanged")
    with replacing_folder(out) as draft:
        shutil.copytree(source, draft, dirs_exist_ok=True)
        config.prompt.save(draft)


def frozen_logits(config: TrainConfig, source: str, device: torch.device) -> Logits:
    """Scores with a checkpoint just as training does: in its precision, any adapter unmerged."""
    checkpoint, dtype = Checkpoint.find(source), compute_dtype(config.hardware)
    model = checkpoint.load_model(dtype, trainable_adapter=True, vision=checkpoint.reads_images)
    scorer = scorer_for(config, model.to(device).eval(), chat_encoder(config, checkpoint))

    def logits(items: Sequence[Item]) -> torch.Tensor:
        with torch.no_grad(), torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            return scorer.logits(model, items)

    return logits


def score(
    config: TrainConfig, source: str, groups: Sequence[Sequence[Item]], size: int, title: str
) -> list[list[tuple[float, bool]]]:
    """For each answer in each group: its log-probability, and whether it is the greedy reply."""
    release_memory()
    logits = frozen_logits(config, source, choose_device(config.hardware.device))
    results: list[list[tuple[float, bool]]] = [[] for _ in groups]
    with terminal.progress(title, len(groups)) as advance:
        for group, result in zip(groups, results, strict=True):
            for scores in (Scores.of(logits(batch), batch) for batch in batched(group, size)):
                result += zip(scores.log_probs.tolist(), scores.exact.tolist(), strict=True)
            advance()
    return results


def counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{reason}: {count:,}" for reason, count in counts.items()) or "none"
