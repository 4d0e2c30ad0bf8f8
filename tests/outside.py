"""What a user might write, with the public names alone."""

import numpy as np
from scipy.special import softmax

import deepxplore as dx


class Linear(dx.Model):
    """A softmax classifier in NumPy. Its neurons are its inputs."""

    def __init__(self, kernel, bias):
        self.kernel, self.bias = np.array(kernel), np.array(bias)
        self.neurons, classes = self.kernel.shape
        super().__init__("linear", (self.neurons,), classes)

    def predict(self, inputs):
        return softmax(inputs @ self.kernel + self.bias, axis=1)

    def gradient(self, inputs, weights):
        return weights @ self.kernel.T

    def activations(self, inputs):
        return inputs / 255

    def neuron_gradient(self, inputs, weights):
        return weights


class Brightest(dx.Model):
    """Answers, and no more: class 1 if a value is above the level."""

    def __init__(self, level):
        super().__init__("brightest", (3,), 2)
        self.level = level

    def predict(self, inputs):
        return np.eye(2)[(inputs.max(axis=1) > self.level).astype(int)]


class Table(dx.Model):
    """Looks its outputs up by the input's number."""

    def __init__(self, outputs, regression=False, multi_label=False):
        super().__init__("table", (1,), outputs.shape[1], regression=regression)
        self.outputs, self.multi_label = outputs, multi_label

    def predict(self, inputs):
        return self.outputs[inputs[:, 0].astype(int)]


class SignSteps(dx.Method):
    name = "sign steps"

    def move(self, walk, gradient, constraint, step):
        return constraint.move(walk, np.sign(gradient), step)


class Shaking(dx.Method):
    name = "shaking"
    score = None

    def move(self, walk, gradient, constraint, step):
        return constraint.move(walk, walk.draws.normal("shake", gradient.shape[1:]), step)


class LowNeurons(dx.Criterion):
    """Every neuron should be nearly off for some input."""

    name = "low neurons"

    def covers(self, model, inputs):
        return dx.activations(model, inputs) < 0.1

    def aim(self, model, goals, inputs):
        return goals, -np.ones(len(goals))
