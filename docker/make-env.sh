#!/bin/sh
# Print fresh secrets for compose.yaml, which has no defaults: (umask 077; docker/make-env.sh > docker/.env)
set -eu
for name in ADMIN_PASSWORD POSTGRES_PASSWORD REDIS_PASSWORD S3_ACCESS_KEY S3_SECRET_KEY API_SECRET_KEY; do
    echo "$name=$(openssl rand -hex 16)"
done
echo "JWT_SECRET=$(openssl rand -hex 64)"
echo "FERNET_KEY=$(openssl rand -base64 32 | tr '+/' '-_')"
