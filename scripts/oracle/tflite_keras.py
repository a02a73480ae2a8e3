"""Writes the .tflite fixtures that come from Keras, through TensorFlow's converter."""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import layers

FOLDER = Path(__file__).resolve().parents[2] / "tests/fixtures/tflite"


def images() -> keras.Model:
    x = keras.Input((9, 8, 3))
    y = layers.Conv2D(4, 3, padding="same", dilation_rate=2, activation="relu", bias_initializer="normal")(x)
    y = layers.Add()([y, layers.DepthwiseConv2D(3, padding="same", dilation_rate=(2, 3))(y)])
    y = layers.Flatten()(layers.AveragePooling2D(3, 2, padding="same")(y))
    return keras.Model(x, layers.Dense(4, activation="softmax", name="head")(layers.Dense(16, activation="relu")(y)))


def signals() -> keras.Model:
    x, extra = keras.Input((15, 3), name="samples"), keras.Input((2,), name="extra")
    y = layers.Conv1D(5, 3, padding="causal", dilation_rate=2, activation="relu", bias_initializer="normal")(x)
    y = layers.MaxPooling1D(2)(layers.Conv1D(4, 3, strides=2, padding="same")(y))
    joined = layers.Concatenate()([layers.GlobalAveragePooling1D()(y), extra])
    return keras.Model([x, extra], [layers.Dense(3, activation="tanh")(joined), layers.Dense(1, activation="sigmoid")(joined)])


def convert(model: keras.Model, form: str) -> bytes:
    """`form` is the type of the model's ends, or says that only its weights are smaller."""
    converter, random = tf.lite.TFLiteConverter.from_keras_model(model), np.random.default_rng(0)
    if form != "float32":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if form == "float16_weights":
        converter.target_spec.supported_types = [tf.float16]
    if form.endswith("_ends"):
        names = [port.name for port in model.inputs]
        samples = [[random.uniform(-2, 2, (1, *port.shape[1:])).astype("float32") for port in model.inputs] for _ in range(16)]
        converter.representative_dataset = lambda: (dict(zip(names, s, strict=True)) if len(s) > 1 else s for s in samples)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.as_dtype(form.removesuffix("_ends"))
    return bytes(converter.convert())


def main() -> None:
    keras.utils.set_random_seed(1)
    for make, forms in (images, "int8_ends uint8_ends float32 int8_weights float16_weights"), (signals, "float32_ends float32"):
        model = make()
        for form in forms.split():
            (FOLDER / f"keras_{make.__name__}_{form}.tflite").write_bytes(convert(model, form))


if __name__ == "__main__":
    main()
