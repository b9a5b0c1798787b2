import numpy as np
import pytest
import torch
from PIL import Image
from skimage import data
from tiny_models import random_jpeg, tiny_adapter

from qsvideo.models.device import best_dtype, prefers_int8
from qsvideo.models.encoder import PictureEncoder, TextEncoder
from qsvideo.models.encoder_source import DEFAULT_ENCODER
from qsvideo.models.int8 import Int8Linear
from qsvideo.models.scorer import open_scorer
from qsvideo.models.source import locate
from qsvideo.schemas.errors import InputError

needs_int8 = pytest.mark.skipif(
    torch.cuda.is_available() or not torch.cpu._is_vnni_supported(), reason="this machine does not run int8"
)


@pytest.mark.parametrize("width", [48, 64, 768])
def test_a_huge_channel_or_token_leaves_the_others_their_accuracy(width):
    torch.manual_seed(width)
    weight, tokens = torch.randn(40, width), torch.randn(2, 9, width)
    tokens[:, :, 5] *= 20
    weight[:, 5] /= 20
    tokens[0, 0] *= 1e4
    tokens[1, 1] = 0
    layer, exact = Int8Linear(weight), tokens @ weight.T
    made = layer(tokens)
    assert ((made - exact).norm(dim=2) / exact.norm(dim=2).clamp_min(1)).max() < 0.05
    torch.testing.assert_close(made[1], layer(tokens[1]), rtol=1e-3, atol=0.1)


@pytest.mark.parametrize(
    ("vnni", "bf16", "expected"),
    [
        (False, False, (torch.float32, False)),
        (True, False, (torch.float32, True)),
        (True, True, (torch.bfloat16, False)),
    ],
)
def test_the_default_is_what_the_cpu_has(vnni, bf16, expected, monkeypatch):
    monkeypatch.delenv("QSVIDEO_PRECISION")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cpu, "_is_vnni_supported", lambda: vnni)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: bf16)
    assert (best_dtype(), prefers_int8()) == expected


@pytest.mark.parametrize(("named", "cause"), [("int8", "VNNI"), ("fp8", "fp32, bf16 or int8")])
def test_a_precision_that_cannot_run_is_refused(named, cause, monkeypatch):
    monkeypatch.setenv("QSVIDEO_PRECISION", named)
    monkeypatch.setattr(torch.cpu, "_is_vnni_supported", lambda: False)
    with pytest.raises(InputError, match=cause):
        best_dtype()


def test_the_real_encoder_is_close_to_fp32_by_default_on_any_number_of_threads(monkeypatch):
    source, texts = locate(DEFAULT_ENCODER), ["a cat", "a rocket stands on its launch pad at night"]
    pixels = np.stack([Image.fromarray(photo).resize((224, 224)) for photo in (data.cat(), data.rocket())])
    exact = [*PictureEncoder(source).embed(pixels), TextEncoder(source).embed(texts)]
    monkeypatch.delenv("QSVIDEO_PRECISION")
    pictures, words = PictureEncoder(source, threads=1), TextEncoder(source)
    made = [*pictures.embed(pixels), words.embed(texts)]
    np.testing.assert_array_equal(words.embed(texts[1:]), made[2][1:])
    for ours, theirs, least in zip(made, exact, (0.995, 0.995, 0.999), strict=True):
        assert torch.cosine_similarity(torch.tensor(ours), torch.tensor(theirs)).min() > least
        assert not np.array_equal(ours, theirs)
    np.testing.assert_array_equal(PictureEncoder(source, threads=3).embed(pixels[:1])[0], made[0][:1])


@needs_int8
def test_smolvlm_sees_nearly_the_same_in_int8_and_stores_it_apart(smolvlm, monkeypatch):
    scorer, jpegs = open_scorer(str(smolvlm)), [random_jpeg(0), random_jpeg(1, (64, 128))]
    identity, exact = scorer.vision_identity, scorer.encode(jpegs)
    monkeypatch.setenv("QSVIDEO_PRECISION", "int8")
    made = scorer.encode(jpegs)
    assert scorer.vision_identity != identity and made != exact
    np.testing.assert_allclose(
        scorer.pooled(made), scorer.pooled(exact), atol=0.01 * scorer.pooled(exact).std()
    )
    monkeypatch.setenv("QSVIDEO_PRECISION", "fp32")
    assert scorer.encode(jpegs) == exact


@needs_int8
def test_int8_leaves_a_tuned_tower_and_other_families_alone(smolvlm, qwen3_vl, tmp_path, monkeypatch):
    adapter = tiny_adapter(tmp_path, smolvlm, targets=r".*vision_model.*q_proj")
    scorers = open_scorer(str(smolvlm), adapter=str(adapter)), open_scorer(str(qwen3_vl))
    exact = [(scorer.vision_identity, scorer.encode([random_jpeg(0)])) for scorer in scorers]
    monkeypatch.setenv("QSVIDEO_PRECISION", "int8")
    assert [(scorer.vision_identity, scorer.encode([random_jpeg(0)])) for scorer in scorers] == exact
