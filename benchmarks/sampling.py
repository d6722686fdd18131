"""Drawing n samples of one prompt: our shared prefill against `num_return_sequences`.

python -m benchmarks.sampling
"""

import argparse
import statistics
import time
from collections.abc import Callable

import torch

from awg_agents.models import Sampling
from awg_agents.models.decoding import Request
from awg_agents.models.local import LocalModel
from awg_agents.prompt import build_prompt
from awg_env.page import element_id

TARGET = 2.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("-n", type=int, default=20)
    parser.add_argument("--new-tokens", type=int, default=16)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    local = LocalModel.load(options.model)
    model = local.decoder.prefiller.model
    page = " ".join(f"<a[{element_id(n)}]| Order {100 + 7 * n}>" for n in range(20))
    observation = {"task": "Open the order with the highest number.", "html": page}

    def ours(prompt: list[int]) -> None:
        local.decoder.prefiller.forget()  # Or the second repeat would read no prompt at all.
        local.decoder.decode([Request(prompt, Sampling(options.n, 1.0, options.new_tokens, 0))])

    def theirs(prompt: list[int]) -> None:
        torch.manual_seed(0)
        ids = torch.tensor([prompt], device=model.device)
        model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            do_sample=True,
            temperature=1.0,
            top_k=0,
            top_p=1.0,
            max_new_tokens=options.new_tokens,
            num_return_sequences=options.n,
        ).cpu()

    def seconds(draw: Callable[[list[int]], None], prompt: list[int]) -> float:
        started = time.perf_counter()
        draw(prompt)
        return time.perf_counter() - started

    print(f"{options.model} on {model.device}, {model.dtype}, n={options.n}")
    for form in ("compact", "full"):
        prompt = local.encoder.prompt_ids(build_prompt(observation, form))
        rounds = [(seconds(ours, prompt), seconds(theirs, prompt)) for _ in range(options.repeats)]
        shared, repeated = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{form} prompt, {len(prompt)} tokens: shared prefill {shared:.2f} s, "
            f"num_return_sequences {repeated:.2f} s: {repeated / shared:.1f}x (target {TARGET}x)"
        )


if __name__ == "__main__":
    main()
