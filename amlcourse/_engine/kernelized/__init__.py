"""The machinery behind `amlcourse.kernelized`."""
