"""Writes model.safetensors: the Llama of llama.mlir, taught a few lines by heart."""

import torch
from safetensors.torch import save_file
from torch.nn import functional

LINES = [
    "tuff is rock made of volcanic ash.\n",
    "pumice is so full of gas that it floats.\n",
    "basalt cools into columns with six sides.\n",
]
LAYER = {
    "input_layernorm": [32],
    "self_attn.q_proj": [32, 32],
    "self_attn.k_proj": [16, 32],
    "self_attn.v_proj": [16, 32],
    "self_attn.o_proj": [32, 32],
    "post_attention_layernorm": [32],
    "mlp.gate_proj": [64, 32],
    "mlp.up_proj": [64, 32],
    "mlp.down_proj": [32, 64],
}
SHAPES = {"model.embed_tokens": [128, 32], "model.norm": [32], "lm_head": [128, 32]} | {
    f"model.layers.{i}.{name}": shape for i in range(2) for name, shape in LAYER.items()
}


def norm(x: torch.Tensor, scale: torch.Tensor) -> torch.Tensor:
    return functional.rms_norm(x, [32], scale, 1e-5)


def heads(x: torch.Tensor) -> torch.Tensor:
    return x.unflatten(-1, (-1, 8)).transpose(0, 1)


def rotate(x: torch.Tensor) -> torch.Tensor:
    angles = torch.outer(torch.arange(x.shape[1]), 0.1 ** torch.arange(4)).repeat(1, 2)
    return x * angles.cos() + torch.cat([-x[..., 4:], x[..., :4]], -1) * angles.sin()


def logits(weights: dict[str, torch.Tensor], tokens: torch.Tensor) -> torch.Tensor:
    x = weights["model.embed_tokens"][tokens]
    for i in range(2):
        scale, q, k, v, o, mlp_scale, gate, up, down = (
            weights[f"model.layers.{i}.{name}"] for name in LAYER
        )
        a = norm(x, scale)
        mixed = functional.scaled_dot_product_attention(
            rotate(heads(a @ q.T)),
            rotate(heads(a @ k.T)),
            heads(a @ v.T),
            is_causal=True,
            enable_gqa=True,
        )
        x = x + mixed.transpose(0, 1).flatten(1) @ o.T
        b = norm(x, mlp_scale)
        x = x + (functional.silu(b @ gate.T) * (b @ up.T)) @ down.T
    return norm(x, weights["model.norm"]) @ weights["lm_head"].T


def main() -> None:
    torch.manual_seed(0)
    weights = {
        name: torch.randn(shape) / 10 if shape[1:] else torch.ones(shape)
        for name, shape in SHAPES.items()
    }
    optimizer = torch.optim.Adam([weight.requires_grad_() for weight in weights.values()], 0.01)
    for _ in range(100):
        optimizer.zero_grad()
        for line in LINES:
            tokens = torch.tensor(list(line.encode()))
            functional.cross_entropy(logits(weights, tokens[:-1]), tokens[1:]).backward()
        optimizer.step()
    save_file(
        {f"{name}.weight": weight.detach() for name, weight in weights.items()}, "model.safetensors"
    )


if __name__ == "__main__":
    main()
