"""Route incoming business mail by the sender's logo, as Apache Airflow tasks."""
