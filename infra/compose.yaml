# An S3 server and MLflow on one machine, and molgraph set up to use them.
#   export S3_SECRET=$(openssl rand -hex 16) PATENTS=/path/to/patents
#   docker compose -f infra/compose.yaml run molgraph extract /patents --lake s3://molgraph/lake
name: molgraph

x-image: &image
  image: molgraph:cpu
  build:
    context: ..
    dockerfile: infra/Dockerfile

x-credentials: &credentials
  AWS_ACCESS_KEY_ID: molgraph
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?choose a secret for the S3 server}

services:
  s3:
    image: chrislusf/seaweedfs:4.18
    # Only the S3 port asks for credentials, so only that one is published.
    command: server -dir=/data -ip=s3 -ip.bind=0.0.0.0 -master.telemetry=false -volume.max=0 -s3 -s3.port.iceberg=0
    environment: *credentials
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["s3:/data"]
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--spider", "http://s3:8333/status"]
      interval: 2s
      retries: 60

  bucket:
    <<: *image
    command: ["python", "-c", "import s3fs; s3fs.S3FileSystem().makedirs('molgraph', exist_ok=True)"]
    environment: &client
      <<: *credentials
      AWS_ENDPOINT_URL: http://s3:8333
      AWS_DEFAULT_REGION: us-east-1
      MLFLOW_TRACKING_URI: http://mlflow:5000
    depends_on:
      s3: { condition: service_healthy }

  mlflow:
    <<: *image
    command: >
      mlflow server --host 0.0.0.0 --workers 1 --backend-store-uri sqlite:///mlflow.db
      --allowed-hosts mlflow:5000,localhost:5000,127.0.0.1:5000
    environment:
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
    ports: ["127.0.0.1:5000:5000"]
    volumes: ["mlflow:/home/molgraph"]

  molgraph:
    <<: *image
    profiles: [command]
    entrypoint: [molgraph]
    environment: *client
    shm_size: 4gb
    volumes: ["${PATENTS:-.}:/patents:ro"]
    depends_on:
      bucket: { condition: service_completed_successfully }
      mlflow: { condition: service_started }

volumes:
  s3:
  mlflow:
