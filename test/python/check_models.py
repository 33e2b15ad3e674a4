"""Runs architectures with random weights, each as one graph with no op left to PyTorch."""

import argparse
import functools
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torchvision
import transformers
from torch import nn
from torch.utils import _pytree as pytree

import tuff
from tuff.backend import FallbackWarning, backend

Example = tuple[Any, dict[str, Any]]  # a model, and its arguments by name

# A member of each of torchvision's families, and the side of a small image that it accepts.
AT_32 = """convnext_tiny densenet121 efficientnet_b0 efficientnet_v2_s googlenet mnasnet0_5
           mobilenet_v2 mobilenet_v3_small regnet_y_400mf resnet18 resnext50_32x4d
           shufflenet_v2_x0_5 swin_t swin_v2_t vgg11 wide_resnet50_2"""
CLASSIFIERS = dict.fromkeys(AT_32.split(), 32)
CLASSIFIERS |= {
    "alexnet": 64,
    "inception_v3": 75,
    "maxvit_t": 224,
    "squeezenet1_1": 36,
    "vit_b_32": 224,
}
TIMM = """test_byobnet test_convnext test_efficientnet_evos test_mambaout test_nfnet test_resnet
          test_vit3 ghostnet_050 lcnet_035 mobilevit_xxs edgenext_xx_small repvit_m0_9"""

# A configuration takes those of these settings that it has.
SMALL = {
    **dict.fromkeys(["hidden_size", "embedding_size", "embed_dim", "projection_dim"], 16),
    **dict.fromkeys(["intermediate_size", "d_ff", "encoder_ffn_dim", "decoder_ffn_dim"], 24),
    **dict.fromkeys(["num_hidden_layers", "decoder_layers", "num_decoder_layers"], 2),
    **dict.fromkeys(["num_attention_heads", "decoder_attention_heads"], 2),
    **dict.fromkeys(["num_local_experts", "num_experts"], 4),
    **{"num_key_value_heads": 1, "head_dim": 8, "rotary_dim": 4, "num_experts_per_tok": 2},
    **{"vocab_size": 50, "pad_token_id": 0, "image_size": 32, "max_source_positions": 6},
    **{"moe_intermediate_size": 24, "sliding_window": 3},
}
TOKENS = torch.tensor([[3, 9, 4, 1, 7], [8, 2, 5, 6, 6]])
TEXT = {"input_ids": TOKENS, "attention_mask": (TOKENS != 6).long()}
IMAGE = {"pixel_values": torch.linspace(0, 999, 6144).sin().view(2, 3, 32, 32)}
SOUND = torch.linspace(0, 999, 1920).sin()
TRANSFORMERS: dict[str, dict[str, Any]] = {
    """albert bert bloom deberta-v2 distilbert falcon gemma gemma2 gemma3_text gpt2 gpt_neox gptj
       llama mamba mistral mixtral modernbert olmo2 opt phi phi3 qwen2 qwen3 qwen3_moe roberta
       roformer""": TEXT,
    "bart t5": {**TEXT, "decoder_input_ids": TOKENS},
    "beit convnextv2 dinov2 vit": IMAGE,
    "clip siglip": {**TEXT, **IMAGE},
    "wav2vec2": {"input_values": SOUND.view(2, -1)},
    "whisper": {"input_features": SOUND.view(2, 80, 12), "decoder_input_ids": TOKENS},
}


def classifier(name: str) -> Example:
    model = torchvision.models.get_model(name, num_classes=10)
    return model, {"x": torch.randn(1, 3, CLASSIFIERS[name], CLASSIFIERS[name])}


def from_timm(name: str) -> Example:
    import timm

    model = timm.create_model(name, num_classes=10)
    side = 160 if "vit3" in name else 64
    return model, {"x": torch.randn(1, 3, side, side)}


def small_settings(config: Any) -> dict[str, Any]:
    has = {*config.to_dict(), *config.attribute_map}
    parts = {name: small_settings(getattr(config, name)) for name in config.sub_configs}
    return {name: value for name, value in SMALL.items() if name in has} | parts


def small_config(name: str) -> Any:
    make = transformers.AutoConfig.for_model
    return make(name, **small_settings(make(name)))


def transformer(name: str, inputs: dict[str, Any]) -> Example:
    return transformers.AutoModel.from_config(small_config(name)), inputs


class UNet(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.Sequential(
            nn.Conv2d(3, 8, 3, 2, 1, padding_mode="circular"), nn.GroupNorm(2, 8), nn.SiLU()
        )
        self.up = nn.Sequential(nn.ConvTranspose2d(8, 4, 4, 2, 1), nn.InstanceNorm2d(4), nn.PReLU())

    def forward(self, x: Any) -> Any:
        y, resize = self.down(x), nn.functional.interpolate
        modes = "nearest", "bilinear", "bicubic", "area"
        pooled, places = nn.functional.max_pool2d(y, 2, return_indices=True)
        parts = [resize(y, x.shape[2:], mode=mode) for mode in modes]
        return torch.cat([self.up(y), *parts], 1), nn.functional.max_unpool2d(pooled, places, 2)


def recurrent(kind: Any) -> Example:
    return kind(4, 6, 2, bidirectional=True), {"input": torch.randn(3, 2, 4)}


EXAMPLES: dict[str, Callable[[], Example]] = {
    **{name: functools.partial(classifier, name) for name in CLASSIFIERS},
    **{name: functools.partial(from_timm, name) for name in TIMM.split()},
    **{
        name: functools.partial(transformer, name, inputs)
        for names, inputs in TRANSFORMERS.items()
        for name in names.split()
    },
    "unet": lambda: (UNet(), {"x": torch.randn(2, 3, 12, 8)}),
    "lstm": lambda: recurrent(nn.LSTM),
    "gru": lambda: recurrent(nn.GRU),
}


class Tensors(nn.Module):  # type: ignore[misc]
    """Takes a model's arguments in order, and gives the tensors among its results."""

    def __init__(self, model: Any, names: list[str]) -> None:
        super().__init__()
        self.model, self.names = model, names

    def forward(self, *values: Any) -> Any:
        results = pytree.tree_leaves(self.model(**dict(zip(self.names, values))))
        return [x for x in results if isinstance(x, torch.Tensor)]


def exported(model: Any, inputs: list[Any]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        tuff.export(model, inputs, path := Path(folder, "a.tuff"), target=tuff.Device().target)
        return map(torch.from_numpy, pytree.tree_leaves(tuff.load(path).forward(*inputs)))


def compare(example: Example, way: str) -> None:
    model, inputs = Tensors(example[0], [*example[1]]).eval(), [*example[1].values()]
    for p in model.parameters():  # some start as zeros, which would hide a fault
        p += 0.01 * torch.randn_like(p)
    expected = model(*inputs)
    fast = torch.compile(model, backend=backend, fullgraph=True, dynamic=way == "dynamic")
    actual = exported(model, inputs) if way == "export" else fast(*inputs)
    for got, want in zip(actual, expected, strict=True):
        error = (got - want).double().norm() / want.double().norm()
        assert error < 1e-4, f"the error is {error}"


def generate(**options: Any) -> None:
    model = transformers.LlamaForCausalLM(small_config("llama")).eval()
    options |= {"min_new_tokens": 8, "max_new_tokens": 8}
    expected = model.generate(TOKENS[:1], **options)
    model.forward = torch.compile(model.forward, backend=backend, fullgraph=True)
    assert model.generate(TOKENS[:1], **options).equal(expected)


LOOPS = {"generate": {}, "generate_static": {"cache_implementation": "static"}}


def check_families() -> None:
    def families(names: Any) -> set[str]:
        return {torchvision.models.get_model_builder(name).__module__ for name in names}

    assert families(CLASSIFIERS) == families(torchvision.models.list_models(torchvision.models))


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--way", choices=["compile", "dynamic", "export"], default="compile")
    parser.add_argument("names", nargs="*", default=[*EXAMPLES, *LOOPS])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    warnings.simplefilter("error", FallbackWarning)
    transformers.logging.set_verbosity_error()
    torch.set_grad_enabled(False)
    torch._dynamo.config.allow_rnn = True
    check_families()
    failed = False
    for name in options.names:
        torch.compiler.reset()
        torch.manual_seed(0)
        try:
            if name in LOOPS:
                generate(**LOOPS[name])
            else:
                compare(EXAMPLES[name](), options.way)
            print(f"{name}: agrees", flush=True)
        except Exception as error:
            print(f"{name}: {error!r:.600}", flush=True)
            failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main())
