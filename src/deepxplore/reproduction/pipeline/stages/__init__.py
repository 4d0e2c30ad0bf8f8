"""One entry module a stage, so that an edit reruns only the stages that import it."""
