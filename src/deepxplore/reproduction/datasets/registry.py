"""The paper's datasets, in the paper's order."""

from deepxplore.reproduction.datasets import drebin, driving, imagenet, mnist, pdf
from deepxplore.reproduction.datasets.dataset import Dataset

DATASETS: dict[str, Dataset] = {
    module.__name__.rpartition(".")[2]: module.DATASET
    for module in (mnist, imagenet, driving, pdf, drebin)
}
