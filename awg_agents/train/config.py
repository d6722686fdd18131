"""One validated description of a training run, read from YAML. The defaults are the paper's."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from awg_agents.data.example import AnyCase, Stage
from awg_agents.models.base import DEFAULT_MODEL
from awg_agents.policies.base import PolicyOptions
from awg_agents.prompt import PromptRecord
from awg_agents.prompt.template import read_template
from awg_agents.rollout import FIRST_TRAINING_SEED, EnvSpec, Execution, for_training
from awg_env.errors import ConfigError
from awg_env.files import PathLike, parse_yaml, read_yaml, validate
from awg_env.registration import find_suite


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | Path) else value


UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
Files = Annotated[list[UserPath], BeforeValidator(_listed)]
Stages = Annotated[list[Stage], BeforeValidator(_listed), Field(min_length=1)]
Names = Annotated[list[str], BeforeValidator(_listed)]
StageName = Literal["sft", "dagger", "dpo", "rft", "rl"]
STAGES: tuple[StageName, ...] = get_args(StageName)
"""In the order in which they run."""
MODEL = "model"
"""The folder of the model that a stage, a phase or a round ends with."""
Schedule = Annotated[Literal["linear", "cosine", "constant"], AnyCase]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False
    )


class Lora(Section):
    """One adapter on every linear layer, carried on through the stages."""

    rank: PositiveInt = 16
    alpha: PositiveFloat | None = None
    """Twice the rank if left out."""
    dropout: float = Field(default=0.0, ge=0, lt=1)


class Hardware(Section):
    """Where to train. All of it may change when a run resumes."""

    device: Annotated[Literal["auto", "cpu", "cuda", "mps"], AnyCase] = "auto"
    precision: Annotated[Literal["auto", "fp32", "bf16", "fp16"], AnyCase] = "auto"
    processes: PositiveInt = 1
    """One for each GPU of this machine."""
    fsdp: bool = False
    """Shard the weights, the gradients and Adam's state among the processes."""
    activation_checkpointing: bool = False
    save_steps: PositiveInt = 100
    """The updates between checkpoints. One is also taken after half an hour."""
    image_cache_gb: float = Field(default=20, ge=0)
    """The disk for what a vision model's encoder made of each screenshot, in `out/image-cache`."""


class Optimisation(Section):
    learning_rate: PositiveFloat = 1e-5
    batch_size: PositiveInt = 32
    """Examples in one update, over all processes."""
    micro_batch_size: PositiveInt = 1
    """Examples in one forward pass of one process. Their common prefixes are read once."""
    epochs: PositiveInt = 1
    schedule: Schedule = "linear"
    warmup: float = Field(default=0.03, ge=0, lt=1)
    """The share of the updates over which the learning rate rises."""
    weight_decay: float = Field(default=0.0, ge=0)
    adam_beta2: float = Field(default=0.999, gt=0, lt=1)

    def rate_at(self, position: int, length: int) -> float:
        """The learning rate after `position` of the stage's `length` updates, or tokens."""
        # Rounded down, since the first update of a warm-up has a rate of 0.
        if position < (warmup := int(self.warmup * length)):
            return self.learning_rate * position / warmup
        done = (position - warmup) / (length - warmup)
        shapes = {"constant": 1, "linear": 1 - done, "cosine": (1 + math.cos(math.pi * done)) / 2}
        return self.learning_rate * shapes[self.schedule]


class Phase(Section):
    """A part of the curriculum."""

    stages: Stages
    """The kinds of example: `recognition`, `operation` or `complex`."""
    tokens: PositiveInt | None = None
    """Train on this many tokens. If left out, on every example, `epochs` times."""
    share: Annotated[Literal["natural", "equal", "failing"], AnyCase] = "natural"
    """How tasks split `tokens`: as in the data, equally, or by how often the model fails each."""
    learning_rate: PositiveFloat | None = None
    schedule: Schedule | None = None

    @model_validator(mode="after")
    def _shares_need_a_budget(self) -> Self:
        if self.share != "natural" and self.tokens is None:
            raise ValueError(f"share: {self.share} divides a budget, so give tokens as well")
        return self


class Sft(Optimisation):
    data: Files = Field(min_length=1)
    """Files of examples."""
    phases: list[Phase] = Field(
        default=[Phase(stages=["recognition", "operation"]), Phase(stages=["complex"])],
        min_length=1,
    )
    """By default recognition and single operations, and then complex tasks."""
    probe_episodes: PositiveInt = 8
    """Episodes of each task on which `share: failing` tests the model."""


class Server(Section):
    """A vLLM server to give each checkpoint to, or any other that runs the starting one."""

    base_url: str
    model: str | None = None
    """The checkpoint's name there. If left out, the one that vLLM lists, or else its path."""


class SelfSampling(Optimisation):
    temperature: PositiveFloat = 1.0
    max_new_tokens: PositiveInt = 256
    concurrency: PositiveInt = 16
    """The largest batch, or the requests in flight."""
    server: Server | None = None
    """Sample on the server at this `base_url`, and not in the training process."""
    extra_body: dict[str, Any] | None = None
    """More fields for each request to the server."""

    @model_validator(mode="after")
    def _extra_body_is_sent(self) -> Self:
        if self.extra_body and not self.server:
            raise ValueError("extra_body is for a server, so give server or leave it out")
        return self


class Dpo(SelfSampling):
    learning_rate: PositiveFloat = 1e-6
    batch_size: PositiveInt = 64
    """Steps in one update, each with all of its pairs."""
    data: Files = []
    """The SFT data if left out. Only the steps of complex tasks are sampled."""
    steps: PositiveInt | None = None
    """Sample this many steps, spread evenly over the tasks. All if left out."""
    samples: int = Field(default=20, ge=2)
    """Replies to draw at each step."""
    beta: PositiveFloat = 0.15
    sft_weight: float = Field(default=0.8, ge=0)
    """The weight of the SFT loss that is added to DPO's."""
    candidates: PositiveInt | None = None
    """Score this many steps first, and sample the `steps` of them where the model is least sure."""

    @model_validator(mode="after")
    def _candidates_leave_a_choice(self) -> Self:
        if self.candidates and not (self.steps and self.steps < self.candidates):
            raise ValueError(f"set steps to fewer than the {self.candidates} candidates")
        return self


class Playing(SelfSampling):
    """What the stages that play in an environment have in common."""

    env: str = "AutoWeb-MiniWoB-v0"
    """An id, a name such as `sandbox`, or `module:Id`."""
    env_args: dict[str, Any] = {}
    """As `gym.make` takes them."""
    wrappers: Names = []
    """Gymnasium wrappers to play through, such as one that shapes rewards, as `module:name`."""
    constrain: bool = False
    """Decode only valid actions on the ids of the page. By default, as the model was trained."""
    id_temperature: PositiveFloat | None = None
    """With `constrain`, the temperature for choosing an element. By default, `temperature`."""
    first_seed: int = 2 * FIRST_TRAINING_SEED
    """The lowest seed that is played."""
    num_envs: PositiveInt = 4
    env_processes: PositiveInt | None = None
    """Worker processes for the environments, each with its own copy of the model."""
    ray: str | None = None
    """The address of a Ray cluster to play on."""

    @model_validator(mode="after")
    def _constrained_here(self) -> Self:
        if self.constrain and self.server:
            raise ValueError("constrain needs a local model, so leave out either it or server")
        if self.id_temperature and not self.constrain:
            raise ValueError("id_temperature needs constrain: true")
        return self

    def like(self, record: PromptRecord) -> Self:
        """These settings, and for those left out the ones that a checkpoint was trained under."""
        constrain = self.constrain if "constrain" in self.model_fields_set else record.constrain
        env_args = record.env_arguments() | self.env_args
        return self.model_copy(update={"constrain": constrain, "env_args": env_args})

    def execution(self) -> Execution:
        return Execution(self.num_envs, self.env_processes, self.ray)

    def environment(self) -> EnvSpec:
        """What to play in: training tasks only, checked without starting a browser."""
        env = EnvSpec(find_suite(self.env), self.env_args, self.wrappers)
        return for_training(env, self.first_seed)


class Rounds(Playing):
    """Playing and fine-tuning in turn."""

    tries: PositiveInt = 64
    """Episodes of each task in a round."""
    repeats: PositiveInt = 1
    """How many of those play one seed, and so one problem."""
    share: Annotated[Literal["equal", "failing"], AnyCase] = "equal"
    """With `failing`, tasks get tries and steps by how often the model last failed each."""
    rounds: PositiveInt = 1
    tokens: PositiveInt | None = None
    """Start no further round once this many are spent, on playing and training together."""
    max_steps_per_task: PositiveInt = 1000
    """The most steps of one task that a round trains on."""

    @model_validator(mode="after")
    def _whole_problems(self) -> Self:
        if self.tries % self.repeats:
            raise ValueError(f"tries ({self.tries}) must be a multiple of repeats ({self.repeats})")
        return self


class Rft(Rounds):
    """Rejection sampling."""


class Dagger(Rounds):
    expert: str = "solver"
    """The policy that labels the states, by its name on the command line."""
    expert_options: PolicyOptions = PolicyOptions()
    """Its flags, such as `base_url`."""
    agreed: float = Field(default=0.5, ge=0)
    """Steps that the model got right to train on, for each that it got wrong."""
    tries: PositiveInt = 16
    rounds: PositiveInt = 3
    share: Annotated[Literal["equal", "failing"], AnyCase] = "failing"
    first_seed: int = 3 * FIRST_TRAINING_SEED


class Rl(Playing):
    tokens: PositiveInt = 10_000_000
    """Start no further round once this many are spent, on playing and training together."""
    groups: PositiveInt = 16
    """Problems in a round, each one task at one seed."""
    group_size: int = Field(default=8, ge=2)
    """Tries at each problem."""
    batch_size: PositiveInt = 4
    """Groups in one update."""
    micro_batch_size: PositiveInt = 4
    """Steps in one forward pass of one process. Their common prefixes are read once."""
    schedule: Schedule = "constant"
    warmup: float = Field(default=0.0, ge=0, lt=1)
    """The share of the tokens over which the learning rate rises."""
    step_weight: float = Field(default=1.0, ge=0)
    """The weight of the advantage among steps from one state. 0 gives plain GRPO."""
    discount: float = Field(default=0.95, gt=0, le=1)
    loss: Annotated[Literal["ppo", "topr"], AnyCase] = "ppo"
    """`topr` learns in full from good tokens that were unlikely, and is the default with
    `id_temperature`, whose lucky finds `ppo` would give almost no weight."""
    clip: PositiveFloat | None = 0.2
    """For `ppo`, how far a token's probability may move from the sampler's. None for no limit."""
    kl: float = Field(default=0.0, ge=0)
    """The weight of the KL divergence from the stage's starting model."""
    data: Files = []
    """What the model was taught before, and is to keep. The SFT data if left out."""
    rehearsal: int = Field(default=4, ge=0)
    """Episodes of `data` that each update imitates too, from each of its tasks in turn."""
    eval_episodes: int = Field(default=4, ge=0)
    """Held-out seeds of each task. They are the first ones from `first_seed`."""
    evaluations: PositiveInt = 10
    """How often those are played after the start, at even shares of the tokens."""
    rollouts_mb: float = Field(default=1000, ge=0)
    """The megabytes that the rounds' episodes may take on disk. Past that they are thinned out."""
    first_seed: int = 4 * FIRST_TRAINING_SEED

    @model_validator(mode="before")
    @classmethod
    def _exploring_takes_topr(cls, data: Any) -> Any:
        explores = isinstance(data, dict) and data.get("id_temperature") and "clip" not in data
        return {"loss": "topr"} | data if explores else data

    @model_validator(mode="after")
    def _clip_is_ppos(self) -> Self:
        if self.loss != "ppo" and self.clip not in (None, Rl.model_fields["clip"].default):
            raise ValueError(f"loss: {self.loss} does not clip, so leave out clip")
        return self

    @property
    def first_trained_seed(self) -> int:
        return self.first_seed + self.eval_episodes

    def id_temperature_of(self, attempt: int) -> float | None:
        """A group's tries climb evenly to `id_temperature`. The first is the model's own."""
        if self.id_temperature is None:
            return None
        rise = (self.id_temperature - self.temperature) / (self.group_size - 1)
        return self.temperature + attempt * rise


class TrainConfig(Section):
    """A training run. Each stage starts from the one before it, and the first from `model`.

    Attributes:
        model: A checkpoint's folder or a hub id.
        out: The folder in which each stage gets its own.
        seed: Decides the order of the data, and every random draw.
        prompt: The prompt's settings, which are saved with the model. Those left out are the
            starting checkpoint's.
        processor: Changes to the settings of a vision model's processor, such as the size of
            its images. They are saved with the model.
        intents: Teach the comment that precedes an action, where the data has one.
        lora: Train an adapter. Full fine-tuning if left out.
        hardware: Where to train.
        report_to: Where the metrics go, as accelerate names it: `tensorboard`, `wandb` and so on.
        sft: Curriculum SFT. A stage that is left out does not run.
        dagger: Imitation of an expert on the states that the model reaches.
        dpo: Self-sampling DPO.
        rft: Rejection sampling.
        rl: Multi-turn GRPO.
    """

    version: Literal[1] = 1
    model: str = DEFAULT_MODEL
    out: UserPath
    seed: int = Field(default=0, ge=0, lt=2**32)
    prompt: PromptRecord = PromptRecord()
    processor: dict[str, Any] = {}
    intents: bool = True
    lora: Lora | None = None
    hardware: Hardware = Hardware()
    report_to: Names = ["tensorboard"]
    sft: Sft | None = None
    dagger: Dagger | None = None
    dpo: Dpo | None = None
    rft: Rft | None = None
    rl: Rl | None = None

    def data_of(self, stage: Optimisation | None) -> list[Path]:
        """The files of examples that a stage reads: its own, or else SFT's."""
        if not isinstance(stage, Sft | Dpo | Rl) or (isinstance(stage, Rl) and not stage.rehearsal):
            return []
        return stage.data or (self.sft.data if self.sft else [])

    @model_validator(mode="before")
    @classmethod
    def _empty_sections_take_defaults(cls, data: Any) -> Any:
        """`dpo:` alone on a line is YAML's null, and means the paper's settings. false omits it."""
        if not isinstance(data, dict):
            raise ValueError("expected keys and values, such as `out: runs/mine`")
        sections = ("prompt", "processor", "lora", "hardware", *STAGES)
        return {
            key: {} if key in sections and (value is None or value is True) else value
            for key, value in data.items()
            if not (key in sections and value is False)
        }

    @field_validator("prompt", mode="before")
    @classmethod
    def _template_from_its_file(cls, prompt: Any) -> Any:
        """Here and not in the record, since a checkpoint must never choose a file to read."""
        if not (isinstance(prompt, dict) and "template_file" in prompt):
            return prompt
        if "template" in (given := dict(prompt)):
            raise ValueError("give template or template_file, not both")
        file = Path(str(given.pop("template_file"))).expanduser()
        return given | {"template": read_template(file)}

    @field_validator("model", mode="before")
    @classmethod
    def _bare_name(cls, model: Any) -> Any:
        return str(model).strip().removeprefix("hf:") if isinstance(model, str | Path) else model

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.dpo and not self.data_of(self.dpo):
            raise ValueError("dpo.data is missing, and there is no sft.data to take its place")
        if self.hardware.fsdp and self.hardware.processes < 2:
            raise ValueError("hardware.fsdp shards a model, so set hardware.processes to 2 or more")
        return self


def load_config(path: PathLike, overrides: Iterable[str] = ()) -> TrainConfig:
    """Read and check a config.

    Args:
        path: A YAML file.
        overrides: Each is `key.path=value`, such as `sft.phases.0.tokens=5000`.
    """
    data = read_yaml(path)
    for override in overrides if isinstance(data, dict) else ():
        _override(data, override)
    return validate(TrainConfig, data, path)


def _override(data: Any, override: str) -> None:
    key, equals, text = override.partition("=")
    *parents, last = key.strip().split(".")
    value = parse_yaml(text, f"--set {key}")
    try:
        if not equals:
            raise ValueError(override)
        for part in parents:
            if isinstance(data, dict) and not data.get(part):
                data[part] = {}
            data = data[int(part) if isinstance(data, list) else part]
        data[int(last) if isinstance(data, list) else last] = value
    except (ValueError, LookupError, TypeError):
        raise ConfigError(
            f"Cannot set {override!r}. Write key.path=value, such as sft.learning_rate=1e-4."
        ) from None
