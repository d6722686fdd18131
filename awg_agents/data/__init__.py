"""Training data: the example format, and the steps that make, mix and split a set."""

from awg_agents.data.complex_tasks import propose_tasks, write_intents
from awg_agents.data.crawl import collect_pages
from awg_agents.data.demos import collect_demonstrations, examples_from_episode
from awg_agents.data.example import Example, Location, read_examples, write_examples
from awg_agents.data.identity import fingerprint, vary_ids
from awg_agents.data.mind2web import convert_mind2web
from awg_agents.data.mixing import composition, mix
from awg_agents.data.output import Report
from awg_agents.data.replay import replay_examples
from awg_agents.data.splitting import export_benchmark, split
from awg_agents.data.synthesis.operations import write_operations
from awg_agents.data.synthesis.recognition import write_recognition

__all__ = [
    "Example",
    "Location",
    "Report",
    "collect_demonstrations",
    "collect_pages",
    "composition",
    "convert_mind2web",
    "examples_from_episode",
    "export_benchmark",
    "fingerprint",
    "mix",
    "propose_tasks",
    "read_examples",
    "replay_examples",
    "split",
    "vary_ids",
    "write_examples",
    "write_intents",
    "write_operations",
    "write_recognition",
]
