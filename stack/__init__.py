"""Start Airflow and the servers around it on loopback, for trying cpcore and for its tests."""
