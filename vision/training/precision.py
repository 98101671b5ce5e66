"""Half precision on processors that have it in hardware."""

import torch


def fast_math() -> torch.autocast:
    """About twice as fast with native bfloat16, and far slower without, so it is used only there."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())
