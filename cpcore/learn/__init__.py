"""The second step: a teacher labels the corpus, and a fast student learns from it."""
