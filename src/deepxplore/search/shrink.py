def shrink(climb, found):
    return {}
