"""From stored trials to estimates, and from estimates to verdicts on the paper's claims."""
