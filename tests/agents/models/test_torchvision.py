import importlib.util

import pytest
from support.toy_vision import without_videos, write_seeing_model

from awg_agents.models import load_model
from awg_env.errors import AwgError


@pytest.mark.skipif(bool(importlib.util.find_spec("torchvision")), reason="It is installed.")
def test_a_processor_that_needs_torchvision_names_the_extra(tmp_path):
    with without_videos():
        write_seeing_model(tmp_path, "qwen3_vl")
    video = '{"video_processor_type": "Qwen3VLVideoProcessor"}'
    (tmp_path / "video_preprocessor_config.json").write_text(video)
    with pytest.raises(AwgError, match="It comes with the 'vision' extra"):
        load_model(f"hf:{tmp_path}", images=True)
