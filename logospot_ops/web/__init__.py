"""The mailroom's pages in the Airflow UI."""
