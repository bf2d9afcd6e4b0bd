"""What the tasks of the three triggered DAGs do. None of it imports Airflow."""
