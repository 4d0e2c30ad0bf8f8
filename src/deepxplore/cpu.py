"""What the processor is quick with. It is known before TensorFlow is imported."""

import numpy as np

_EXTENSIONS = np.show_config("dicts").get("SIMD Extensions", {}).get("found", [])
_HAS_AVX512 = bool({"AVX512F", "X86_V4"} & set(_EXTENSIONS))

LANES = 16 if _HAS_AVX512 else 8  # floats in a vector register
# With AVX2 alone, oneDNN convolves a single picture with its reference code, 600 times slower.
FEWEST_PICTURES = 1 if _HAS_AVX512 else 2
