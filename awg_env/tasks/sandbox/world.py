"""A world: one set of fictional data, from which a database and the tasks' answers are made."""

from dataclasses import dataclass
from datetime import UTC, datetime
from random import Random

from awg_env.seeds import FIRST_TRAINING_SEED

NOW = datetime(2025, 6, 2, 9, tzinfo=UTC)
"""What the sites' clock reads when an episode starts."""


@dataclass(frozen=True)
class World:
    """Each application generates its own part of a world, as in `shop_in(world)`.

    A world is the same on every machine. Changing one changes the benchmark.
    """

    number: int

    def rng(self, part: str) -> Random:
        """The random numbers of one part, so that a change to it leaves the others alone."""
        return Random(f"{part} {self.number}")


EVALUATION_WORLDS = tuple(map(World, range(1, 5)))
TRAINING_WORLDS = tuple(map(World, range(5, 13)))


def world_of(seed: int) -> World:
    """The world in which a seed plays."""
    worlds = EVALUATION_WORLDS if seed < FIRST_TRAINING_SEED else TRAINING_WORLDS
    return worlds[seed % len(worlds)]
