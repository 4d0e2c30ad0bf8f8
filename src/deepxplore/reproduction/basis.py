"""What a result rests on: the paper's data or weights, a real substitute, or generated data."""

PAPER, SUBSTITUTE, GENERATED = "paper", "substitute", "generated"


def weakest(*bases: str) -> str:
    return max(bases, key=(PAPER, SUBSTITUTE, GENERATED).index)
