"""The names that the API reference shows. One that goes needs an upgrade step in the changelog."""

import importlib

import gymnasium as gym
import pytest

PUBLIC = {
    "awg_env": """ActionError AwgError ConfigError EnvFault MissingDependencyError Observation
        connect make_async register_suite""",
    "awg_env.actions": """ACTION_SETS Action Click ClickAt Drag Finish Go Hover JumpTo PressKey
        ScrollElement ScrollPage Select SwitchTab TypeString UserInput action_help parse_action
        AnswerDialog CloseTab DoubleClick RightClick Upload Wait tool_reply tool_schemas
        ChooseFile DoubleClickAt DragTo HoverAt RightClickAt ScrollAt TypeText""",
    "awg_env.actions.dialects": "DIALECTS Batch Dialect get_dialect pointer_after",
    "awg_env.browser": "ScriptError Session SessionOptions Tab run",
    "awg_env.page": "PAGE_RULES Node PruneLimits element_id fit from_html parse prune render",
    "awg_env.tasks": "Attempt Ending Feedback Score Suite Task TaskRequest",
    "awg_env.tasks.apps": "AppSuite",
    "awg_env.tasks.infinity": "InfinitySuite",
    "awg_env.tasks.miniwob": "PAPER_TASKS MiniWoBSuite all_tasks",
    "awg_env.tasks.sandbox": "SandboxV1Suite",
    "awg_env.tasks.webarena": "WebArenaSuite",
    "awg_env.wrappers": "DiscreteActions TrainingSeeds",
    "awg_agents.data": """Example Location Report collect_demonstrations collect_pages composition
        convert_mind2web examples_from_episode export_benchmark fingerprint mix propose_tasks
        read_examples replay_examples split vary_ids write_examples write_intents write_operations
        write_recognition""",
    "awg_agents.evaluate": "Plan Replayed Run evaluate export_chats replay",
    "awg_agents.evaluate.offline": "Benchmark evaluate_offline score_predictions",
    "awg_agents.models": """Completion ContextOverflow LanguageModel ModelUnavailable Sampling
        load_model""",
    "awg_agents.policies": """BasePolicy Policy PolicyOptions PolicyUnavailable Reply declared
        env_defaults load_policy""",
    "awg_agents.policies.language": "LanguagePolicy",
    "awg_agents.policies.sb3": "SB3Policy",
    "awg_agents.policies.scorer": "SharedScorer",
    "awg_agents.prompt": "RECORD_FILE Message PromptForm PromptRecord build_prompt",
    "awg_agents.report": "Leaderboard build_leaderboard to_csv to_html to_markdown write_viewer",
    "awg_agents.rollout": "FIRST_TRAINING_SEED EnvSpec Execution Job Rollout for_training rollout",
    "awg_agents.rollout.serving": "Listening serve",
    "awg_agents.train.trl_env": "EnvironmentFactory",
    "awg_agents.train": (
        "TrainConfig load_config train_all train_dagger train_dpo train_rft train_rl train_sft"
    ),
    "awg_agents.trajectory": "Episode Step Trace",
}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_module_exports_exactly_these(name):
    module = importlib.import_module(name)
    assert sorted(module.__all__) == sorted(PUBLIC[name].split())
    assert [export for export in module.__all__ if not hasattr(module, export)] == []


def test_the_environment_ids():
    ids = {name for name in gym.registry if name.startswith("AutoWeb-")}
    suites = ("Site-v0", "MiniWoB-v0", "WebArena-v0", "Sandbox-v1", "Infinity-v0", "App-v0")
    assert ids == {f"AutoWeb-{suite}" for suite in suites}
