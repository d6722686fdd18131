"""`awg convert`: a ChatGLM3 checkpoint in transformers' native layout."""

from pathlib import Path
from typing import Annotated

import typer

from awg_agents.models import require_training_extra
from awg_env.errors import ConfigError


def register(app: typer.Typer) -> None:
    app.command()(convert)


def convert(
    source: Annotated[
        str, typer.Argument(help="A folder or a hub id, such as zai-org/chatglm3-6b.")
    ],
    out: Annotated[Path, typer.Argument(help="A new folder for the result.")],
) -> None:
    """Save a ChatGLM3 checkpoint in the layout that plain transformers loads."""
    require_training_extra()
    from awg_agents.models import chatglm
    from awg_agents.models.checkpoint import Checkpoint

    checkpoint = Checkpoint.find(source.removeprefix("hf:"))
    if not checkpoint.is_original_chatglm:
        raise ConfigError(
            f"{source} is not in ChatGLM's original layout, so it needs no conversion. "
            f"Use it as hf:{checkpoint.source}."
        )
    chatglm.convert(checkpoint.folder(), out)
    if not (out / "tokenizer.json").is_file():
        typer.echo(f"{source} has no tokenizer.model, so only the weights were saved.", err=True)
    typer.echo(f"Saved {out}. Load it as hf:{out}, or with AutoModelForCausalLM.")
