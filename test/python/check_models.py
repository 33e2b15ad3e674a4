"""Runs architectures with random weights, and no op left to PyTorch: check_models.py [NAME...]"""

import functools
import sys
import warnings
from collections.abc import Callable
from typing import Any

import torch
import torchvision
import transformers

from tuff.backend import FallbackWarning, backend

# A member of each family, and the side of a small image that it accepts.
CLASSIFIERS = {
    "alexnet": 64,
    "convnext_tiny": 32,
    "densenet121": 32,
    "efficientnet_b0": 32,
    "efficientnet_v2_s": 32,
    "googlenet": 32,
    "inception_v3": 75,
    "maxvit_t": 224,
    "mnasnet0_5": 32,
    "mobilenet_v2": 32,
    "mobilenet_v3_small": 32,
    "regnet_y_400mf": 32,
    "resnet18": 32,
    "resnext50_32x4d": 32,
    "shufflenet_v2_x0_5": 32,
    "squeezenet1_1": 36,
    "swin_t": 32,
    "swin_v2_t": 32,
    "vgg11": 32,
    "vit_b_32": 224,
    "wide_resnet50_2": 32,
}
SMALL = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 50}
TOKENS = torch.tensor([[3, 9, 4, 1, 7], [8, 2, 5, 6, 6]])
TEXT = {"input_ids": TOKENS, "attention_mask": (TOKENS != 6).long()}


def compare(model: Any, *args: Any, **kwargs: Any) -> None:
    expected = model.eval()(*args, **kwargs)[0]
    actual = torch.compile(model, backend=backend)(*args, **kwargs)[0]
    error = (actual - expected).double().norm() / expected.double().norm()
    assert error < 1e-4, f"the error is {error}"


def classifier(name: str) -> None:
    model = torchvision.models.get_model(name, num_classes=10)
    for p in model.parameters():  # some start as zeros, which would hide a fault
        p += 0.01 * torch.randn_like(p)
    compare(model, torch.randn(1, 3, CLASSIFIERS[name], CLASSIFIERS[name]))


def transformer(name: str, inputs: dict[str, Any], **sizes: Any) -> None:
    config = transformers.AutoConfig.for_model(name, **SMALL, **sizes)
    compare(transformers.AutoModel.from_config(config), **inputs)


def generate() -> None:
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**SMALL, intermediate_size=32))
    expected = model.eval().generate(TOKENS[:1], min_new_tokens=8, max_new_tokens=8)
    model.forward = torch.compile(model.forward, backend=backend)
    assert model.generate(TOKENS[:1], min_new_tokens=8, max_new_tokens=8).equal(expected)


CHECKS: dict[str, Callable[[], None]] = {
    "bert": lambda: transformer("bert", TEXT, intermediate_size=32),
    "gpt2": lambda: transformer("gpt2", TEXT),
    "llama": lambda: transformer("llama", TEXT, intermediate_size=32, num_key_value_heads=1),
    "t5": lambda: transformer("t5", {**TEXT, "decoder_input_ids": TOKENS}, num_decoder_layers=1),
    "vit": lambda: transformer("vit", {"pixel_values": torch.randn(2, 3, 32, 32)}, image_size=32),
    "whisper": lambda: transformer(
        "whisper",
        {"input_features": torch.randn(2, 80, 12), "decoder_input_ids": TOKENS},
        max_source_positions=6,
        decoder_attention_heads=2,
        decoder_layers=1,
        pad_token_id=0,
    ),
    "generate": generate,
    **{name: functools.partial(classifier, name) for name in CLASSIFIERS},
}


def main() -> bool:
    warnings.simplefilter("ignore")
    warnings.simplefilter("error", FallbackWarning)
    torch.set_grad_enabled(False)
    failed = False
    for name in sys.argv[1:] or CHECKS:
        torch.compiler.reset()
        torch.manual_seed(0)
        try:
            CHECKS[name]()
            print(f"{name}: agrees", flush=True)
        except Exception as error:
            print(f"{name}: {error!s:.600}", flush=True)
            failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main())
