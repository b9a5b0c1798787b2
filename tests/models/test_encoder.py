import json
import os
import shutil
import subprocess
import sys
from copy import deepcopy
from unittest import mock

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers

from qsvideo.models import cpu_tower
from qsvideo.models.encoder import PictureEncoder, TextEncoder
from qsvideo.models.encoder_source import DEFAULT_ENCODER
from qsvideo.models.gpu_encoder import GpuPictureEncoder
from qsvideo.models.source import locate
from qsvideo.models.text_pieces import TextPieces
from qsvideo.schemas.errors import ModelError

PIXELS = np.random.default_rng(0).integers(0, 256, (5, 32, 32, 3), np.uint8)
TEXTS = ["A red Car", "", "雪山 <eos>", "many words " * 20]


@pytest.fixture(scope="module")
def siglip(encoder):
    """New models have no biases and even norms, which would hide a mix-up of them."""
    model = transformers.SiglipModel.from_pretrained(encoder)
    torch.manual_seed(0)
    for weights in model.parameters():
        weights.data += 0.1 * torch.randn_like(weights)
    return model.requires_grad_(False)


@pytest.fixture
def folder(siglip, encoder, tmp_path):
    siglip.save_pretrained(tmp_path, max_shard_size="100KB")
    for file in encoder.glob("tokenizer*"):
        shutil.copy(file, tmp_path)
    return tmp_path


@pytest.fixture(params=["fp32", "int8", "int8 without VNNI"])
def precision(request, monkeypatch):
    monkeypatch.setenv("QSVIDEO_PRECISION", request.param[:4])
    if "VNNI" in request.param:
        monkeypatch.setattr(cpu_tower, "_weight_bits", lambda: 7)
    return request.param


def unit(vectors):
    return torch.nn.functional.normalize(vectors).numpy()


def test_pictures_get_the_vectors_that_transformers_gives(siglip, folder, precision):
    expected = siglip.vision_model(torch.tensor(PIXELS).permute(0, 3, 1, 2) / 127.5 - 1)
    embeddings, means = PictureEncoder(locate(str(folder))).embed(PIXELS)
    slack = 1e-5 if precision == "fp32" else 0.04
    np.testing.assert_allclose(embeddings, unit(expected.pooler_output), atol=slack)
    np.testing.assert_allclose(means, expected.last_hidden_state.mean(dim=1), atol=2 * slack)


def test_texts_get_the_vectors_that_transformers_gives(siglip, folder, precision):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    ids = tokenizer(["a red car<eos>", "<eos>"], padding="max_length", max_length=64, return_tensors="pt")
    expected = unit(siglip.text_model(ids["input_ids"]).pooler_output)
    made = TextEncoder(locate(str(folder))).embed(TEXTS[:2])
    np.testing.assert_allclose(made, expected, atol=1e-5 if precision == "fp32" else 0.04)


@pytest.mark.parametrize(("named", "slack"), [("fp32", 1e-3), ("bf16", 0.06)])
def test_the_tower_for_gpus_gives_the_same_vectors(folder, named, slack, monkeypatch):
    """Without a GPU, it runs on the CPU."""
    expected = np.hstack(PictureEncoder(locate(str(folder))).embed(PIXELS))
    monkeypatch.setenv("QSVIDEO_PRECISION", named)
    np.testing.assert_allclose(
        np.hstack(GpuPictureEncoder(locate(str(folder))).embed(PIXELS)), expected, atol=slack
    )


def test_weights_saved_in_bf16_are_read(siglip, folder):
    exact = [
        PictureEncoder(locate(str(folder))).embed(PIXELS)[0],
        TextEncoder(locate(str(folder))).embed(TEXTS),
    ]
    deepcopy(siglip).bfloat16().save_pretrained(folder, max_shard_size="100KB")
    made = [
        PictureEncoder(locate(str(folder))).embed(PIXELS)[0],
        TextEncoder(locate(str(folder))).embed(TEXTS),
    ]
    assert 0 < np.abs(np.vstack(made) - np.vstack(exact)).max() < 0.02


def test_a_conversion_that_failed_or_was_damaged_is_done_again(folder, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache := tmp_path_factory.mktemp("cache")))
    with (
        mock.patch("os.fsync", side_effect=OSError(28, "No space left on device")),
        pytest.raises(ModelError, match=r"No space left.*XDG_CACHE_HOME"),
    ):
        PictureEncoder(locate(str(folder)))
    expected = PictureEncoder(locate(str(folder))).embed(PIXELS)
    (weights,) = cache.rglob("weights")
    for damage in (lambda: os.truncate(weights, 5000), weights.unlink):
        damage()
        np.testing.assert_array_equal(PictureEncoder(locate(str(folder))).embed(PIXELS), expected)


def test_vectors_do_not_depend_on_the_batch(folder, precision):
    pictures, texts = PictureEncoder(locate(str(folder))), TextEncoder(locate(str(folder)))
    together = np.hstack(pictures.embed(PIXELS))
    np.testing.assert_array_equal(together, np.vstack([np.hstack(pictures.embed(p[None])) for p in PIXELS]))
    np.testing.assert_array_equal(texts.embed(TEXTS), np.vstack([texts.embed([text]) for text in TEXTS]))


def test_the_end_of_a_long_text_counts(folder):
    first, second = TextEncoder(locate(str(folder))).embed([TEXTS[-1] + end for end in ("cat", "dog")])
    assert not np.allclose(first, second)


def test_both_of_the_real_vocabulary_files_give_the_same_ids(tmp_path):
    real = locate(DEFAULT_ENCODER).folder
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (tmp_path / name).symlink_to(real / name)
    quick, plain = TextPieces(real, 64), TextPieces(tmp_path, 64)
    texts = [*TEXTS, " two  spaces\n\tat 3:05 ", "Ünïcode 😀 مرحبا", "<pad>", "word " * 200]
    assert list(map(quick, texts)) == list(map(plain, texts))
    assert quick("<eos>")[0].count(1) == 1


def drop_a_weight(folder):
    for file in folder.glob("*.safetensors"):
        weights = safetensors.torch.load(file.read_bytes())
        file.write_bytes(safetensors.torch.save({k: v for k, v in weights.items() if "1.mlp.fc2" not in k}))


def cut_the_weights(folder):
    for file in folder.glob("*.safetensors"):
        file.write_bytes(file.read_bytes()[:-100])


def change_the_activation(folder):
    config = json.loads((folder / "config.json").read_text())
    config["text_config"]["hidden_act"] = config["vision_config"]["hidden_act"] = "relu"
    (folder / "config.json").write_text(json.dumps(config))


@pytest.mark.parametrize("spoil", [drop_a_weight, cut_the_weights, change_the_activation])
@pytest.mark.parametrize("tower", [PictureEncoder, TextEncoder])
def test_a_folder_that_cannot_give_right_vectors_is_refused(folder, spoil, tower):
    spoil(folder)
    with pytest.raises(ModelError, match=r"^Cannot load the encoder [^\n]*$"):
        tower(locate(str(folder)))


def test_a_missing_tokenizer_is_named(folder):
    (folder / "tokenizer.json").unlink()
    with pytest.raises(ModelError, match=r"tokenizer\.json"):
        TextEncoder(locate(str(folder)))


def test_the_encoder_loads_no_torch_and_leaves_nothing_for_telemetry(folder, tmp_path_factory):
    """ONNX Runtime's telemetry would keep a device id and a queue of events in the cache folder."""
    program = f"""
import os, sys
from qsvideo.models.encoder import TextEncoder
from qsvideo.models.source import locate
assert "onnxruntime" not in sys.modules
TextEncoder(locate({str(folder)!r})).embed(["a cat"])
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1" and not {{"torch", "transformers"}} & set(sys.modules)
"""
    home = tmp_path_factory.mktemp("home")
    clean = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "PATH": os.environ["PATH"]}
    subprocess.run([sys.executable, "-c", program], check=True, env=clean)
    assert [entry.name for entry in home.iterdir()] == ["qsvideo"]
