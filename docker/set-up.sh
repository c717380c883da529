#!/bin/sh
# Create the databases, the first user and the bucket. It can be run again.
set -eu

airflow db migrate
airflow fab-db migrate
if ! airflow users list --output plain | grep -q " admin "; then
    # Through standard input, so that the password is in no process listing.
    printf '%s\n%s\n' "$ADMIN_PASSWORD" "$ADMIN_PASSWORD" | setsid -w airflow users create \
        --username admin --role Admin --firstname Mailroom --lastname Admin --email admin@example.com
fi
python - <<'PYTHON'
import os

from logospot_ops.airflow.connections import open_mailroom

inbox = open_mailroom(os.environ["AIRFLOW__LOGOSPOT__MAILROOM"]).inbox
inbox.fs.makedirs(inbox.path, exist_ok=True)
PYTHON
