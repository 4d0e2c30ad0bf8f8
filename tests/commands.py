"""The command line, run in this process and in the working folder."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

from deepxplore.cli.main import main


class Shell:
    def __init__(self, capsys):
        self.capsys, self.notices = capsys, ""

    def __call__(self, command, status=0):
        """What it prints; for bad input, the message."""
        self.capsys.readouterr()
        assert main(command.split()) == status, self.capsys.readouterr()
        output = self.capsys.readouterr()
        self.notices = output.err
        return output.err if status == 2 else output.out

    def compare(self, words, status=0):
        """The result with no search, or the message."""
        said = self(f"compare {words} --search-seeds 0 --json", status)
        return said if status == 2 else json.loads(said)

    def scores(self, words, status=0):
        """OLD's and NEW's, on all inputs."""
        overall = self.compare(words, status)["scores"][0]
        return overall["old"], overall["new"]


def save_pictures(folder, pictures, labels):
    for number, (picture, label) in enumerate(zip(pictures, labels, strict=True)):
        Path(folder, str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.squeeze(picture)).save(f"{folder}/{label}/{number:03}.png")
