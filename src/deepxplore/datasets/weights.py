"""Where pretrained weights come from: for each dataset, the sets to try in order."""

import os
from dataclasses import dataclass

from deepxplore.basis import PAPER, SUBSTITUTE
from deepxplore.datasets.sources import AUTHORS, Pin


@dataclass(frozen=True)
class WeightSet:
    source: str
    basis: str
    models: tuple[tuple[Pin, ...], ...]  # the files of each of the three models


def _authors(folder: str, dataset: str, *checksums: str) -> WeightSet:
    pins = [
        Pin(f"weights/{dataset}/Model{n}.h5", checksum, (f"{AUTHORS}{folder}/Model{n}.h5",))
        for n, checksum in enumerate(checksums, 1)
    ]
    return WeightSet("the authors' weights", PAPER, tuple((pin,) for pin in pins))


def _application(folder: str, name: str, md5: str) -> tuple[Pin, ...]:
    file = f"{name}_weights_tf_dim_ordering_tf_kernels.h5"
    url = f"https://storage.googleapis.com/tensorflow/keras-applications/{folder}/{file}"
    return (Pin(f"weights/imagenet/{file}", f"md5:{md5}", (url,)),)


def _hub(repository: str, revision: str, config: str, weights: str) -> tuple[Pin, ...]:
    host = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    return tuple(
        Pin(
            f"weights/imagenet/{repository}/{name}",
            f"sha256:{checksum}",
            (f"{host}/{repository}/resolve/{revision}/{name}",),
            hub=(repository, revision),
        )
        for name, checksum in (("config.json", config), ("model.safetensors", weights))
    )


_HUB_MODELS = (
    _hub(
        "timm/resnet18.a1_in1k",
        "491b427b45c94c7fb0e78b5474cc919aff584bbf",
        "a15887d36094642dbffa237f2c7b66101d7f8ab704c45981b9fafb107cd99d28",
        "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
    ),
    _hub(
        "timm/resnet50.a1_in1k",
        "767268603ca0cb0bfe326fa87277f19c419566ef",
        "ff00d936f02c3b5f9f80a169d651ed28f9b6dc9cb1fd0464f92da4761caaac50",
        "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
    ),
    _hub(
        "google/vit-base-patch16-224",
        "3f49326eb077187dfe1c2a2bb15fbd74e6ab91e3",
        "abdf73cc4ce79495a83f32a8c9265daa7a1363f5a3efa4704c88a6e7f45ad19d",
        "1cea07110a4a47edc51420b2dda6f3b8b58e7256e8f44b4ea6aa9696162ccb5d",
    ),
)
VIT_CONFIG = _HUB_MODELS[2][0]

WEIGHTS: dict[str, list[WeightSet]] = {
    "mnist": [
        _authors(
            "MNIST",
            "mnist",
            "sha256:ad24a291b3b44942b67acedbe85bf6938917d45fda51aef9519ff5143ff08144",
            "sha256:e858a1f9e428162ab60584f594b76e3fc2b9853d04bccccb5f6b1332ed9f819c",
            "sha256:3c6f7589d67d7189faf036e8edd7af2eee5b68b0247f98a5cf766577590c32ce",
        )
    ],
    "pdf": [
        _authors(
            "PDF",
            "pdf",
            "sha256:25ea1f4241fd13cce169a63f2ec0b06235fa31c2421811a25d4c1c07b4b16f90",
            "sha256:8fb39f52e1e2b1d9d71a6b09a6cbc74dfe0755cbfb75a3be6b9b0f7c0fed82f3",
            "sha256:ef806a77e37b58441e2da2843a7fe03286c65365691fba15728c8562ed31d86a",
        )
    ],
    "driving": [
        _authors(
            "Driving",
            "driving",
            "git:5757e1f3584db8d8c7c4b41f5731b037fec8e782",
            "git:b8256d79b9abe1ec86bedadd8a9c350f7f2ee7f7",
            "git:ebefb44a4864ef13a46f91abfde99f69a385c9ef",
        )
    ],
    "imagenet": [
        WeightSet(
            "the weights of keras.applications",
            PAPER,
            (
                _application("vgg16", "vgg16", "64373286793e3c8b2b4e3219cbf3544b"),
                _application("vgg19", "vgg19", "cbe5617147190e668d6c5d5026f83318"),
                _application("resnet", "resnet50", "2cb95161c43110f7111970584f804107"),
            ),
        ),
        WeightSet("ResNet-18, ResNet-50 and ViT-B/16 from Hugging Face", SUBSTITUTE, _HUB_MODELS),
    ],
}
