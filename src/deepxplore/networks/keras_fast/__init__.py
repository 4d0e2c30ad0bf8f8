"""Tuned kernels for Keras models on a CPU. `deepxplore.fast_paths` turns them off."""
