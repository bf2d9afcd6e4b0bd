# `make airflow` writes this source: WordNet's definitions, with made-up times in the past week.
source:
  path: ../../out/airflow/glosses.csv
time_field: created
categories: ../categories.yaml
schedule: "@daily"
time_zone: Europe/Berlin
store: ../../out/airflow/store
