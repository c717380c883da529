from airflow.sdk import DAG, task

from logospot_ops.airflow import MailRouting

with DAG("route_mail", schedule=None, max_active_runs=1):

    @task
    def file_in_the_lab(deliveries):
        return sorted(delivery["name"] for delivery in deliveries)

    file_in_the_lab(MailRouting().department("research").output)
