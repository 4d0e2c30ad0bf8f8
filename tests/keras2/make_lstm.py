"""Make lstm.h5 and lstm.tflite. Only Keras 2, the package tf-keras, exports a fused LSTM.

The model reads 8 steps of 4 values, and says in which half the values are larger.
"""

from pathlib import Path

import numpy as np
import tensorflow as tf
import tf_keras

here = Path(__file__).parent
tf_keras.utils.set_random_seed(0)
inputs = np.random.default_rng(0).normal(size=(4000, 8, 4)).astype(np.float32)
labels = inputs[:, :4].sum(axis=(1, 2)) > inputs[:, 4:].sum(axis=(1, 2))
layers = [tf_keras.layers.LSTM(6), tf_keras.layers.Dense(2, "softmax")]
model = tf_keras.Sequential([tf_keras.Input((8, 4)), *layers])
model.compile(tf_keras.optimizers.Adam(0.02), "sparse_categorical_crossentropy")
model.fit(inputs, 1 * labels, 64, 4, verbose=0)
model.save(here / "lstm.h5", include_optimizer=False)

single = tf_keras.Sequential([tf_keras.Input((8, 4), batch_size=1), *layers])
converter = tf.lite.TFLiteConverter.from_keras_model(single)
(here / "lstm.tflite").write_bytes(converter.convert())
