"""`awg train`: run one stage of a config, or all of them."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def register(app: typer.Typer) -> None:
    app.command()(train)


def train(
    stage: Annotated[
        Literal["sft", "dagger", "dpo", "rft", "rl", "all"],
        typer.Argument(help="A stage, or all that the config has, in this order."),
    ],
    config: Annotated[Path, typer.Argument(help="A YAML file, such as those in configs/.")],
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting: sft.epochs=2."),
    ] = None,
) -> None:
    """Train by curriculum SFT, DAgger, DPO, rejection sampling or GRPO. Run again to resume."""
    from awg_agents import train as stages

    run = getattr(stages, f"train_{stage}")
    model = run(stages.load_config(config, overrides or ()))
    typer.echo(f"Trained. Evaluate it with --policy hf:{model}")
