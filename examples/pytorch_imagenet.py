"""ResNet-50 against ViT-B/16, both in PyTorch, on the photographs that scikit-image ships.

It needs the extra `torch` and the package transformers, and downloads 450 MB from Hugging Face.
"""

import numpy as np
import torch
from PIL import Image
from skimage import data
from transformers import AutoModelForImageClassification

import deepxplore as dx

PREPROCESSING = {"microsoft/resnet-50": "torch", "google/vit-base-patch16-224": "tf"}

device = "cuda" if torch.cuda.is_available() else "cpu"
modules = [AutoModelForImageClassification.from_pretrained(name) for name in PREPROCESSING]
models = [
    dx.load_model(module.to(device), preprocess=mode)
    for module, mode in zip(modules, PREPROCESSING.values(), strict=True)
]
photographs = (data.chelsea(), data.coffee(), data.rocket())
seeds = np.stack([Image.fromarray(each).resize((224, 224)) for each in photographs])

suite = dx.generate(models, seeds, dx.Unconstrained(), epsilon=4, max_steps=10)
names = modules[0].config.id2label
for before, after in zip(suite.seed_predictions[:, 0], suite.predictions, strict=True):
    print(f"{names[before]} -> {' | '.join(names[answer] for answer in after)}")
print(suite.summary())
print("Verified:", dx.verify_suite(suite, models).ok)
print(f"ResNet-50's coverage: {dx.Coverage(models[0], 0.25).update(seeds).share:.1%}")
