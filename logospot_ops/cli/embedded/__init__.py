"""An Airflow of its own for `logospot run` and `logospot ui`, so that they need no set-up."""
