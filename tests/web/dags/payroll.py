from airflow.sdk import DAG, task

with DAG("payroll", schedule=None):
    task(lambda: None, task_id="pay")()
