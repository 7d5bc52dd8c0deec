"""The machinery behind `amlcourse.hmm`."""
