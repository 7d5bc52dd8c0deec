"""The machinery behind `amlcourse.svm`."""
