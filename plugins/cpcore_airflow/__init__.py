"""The Airflow layer. Whatever is heavy is imported inside a task, so parsing stays quick."""
