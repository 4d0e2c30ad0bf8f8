from deepxplore.search.constraints.base import Constraint
def guided(constraint: Constraint) -> Constraint:
    return constraint
