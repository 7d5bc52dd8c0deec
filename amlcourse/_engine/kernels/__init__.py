"""The machinery behind `amlcourse.kernels`."""
