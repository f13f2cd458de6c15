# A whole deployment on one machine. Copy example.env to .env beside this file, and see docs/deploying.md.
name: census

x-image: &image
  image: agent-census:local
  pull_policy: never
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-dagster: &dagster
  DAGSTER_PG_URL: postgresql://dagster:${POSTGRES_PASSWORD:?see example.env}@postgres:5432/dagster

x-buckets: &buckets
  AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?see example.env}
  AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?see example.env}
  AWS_ENDPOINT_URL: ${AWS_ENDPOINT_URL:-http://s3:8333}
  AWS_DEFAULT_REGION: ${AWS_DEFAULT_REGION:-us-east-1}
  AWS_EC2_METADATA_DISABLED: "true"
  CENSUS_PRIVATE_URL: ${CENSUS_PRIVATE_URL:-s3://census-private}
  CENSUS_PUBLIC_URL: ${CENSUS_PUBLIC_URL:-s3://census-public}

# What runs the project's code. The webserver and the daemon get neither the key nor the buckets.
x-census: &census
  <<: *image
  env_file: .env
  environment:
    <<: [*dagster, *buckets]
    CENSUS_MASTER_KEY: ${CENSUS_MASTER_KEY:?see example.env}
    CENSUS_SCHEDULE: ${CENSUS_SCHEDULE:-on}
    CENSUS_BACKUP_DIR: /var/backups/census
    CENSUS_BROKER_URL: redis://redis:6379/0

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: dagster
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see example.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dagster]
      interval: 5s
      retries: 24

  s3:
    # Releases before 4.34 do not keep buckets apart (CVE-2026-54917, CVE-2026-55874).
    image: chrislusf/seaweedfs:4.47
    restart: unless-stopped
    # Only the S3 gateway listens beyond the container: the filer would serve the private bucket to anyone.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
      - -s3.port.lance=0
    environment:
      # The gateway also listens on 18333, where it would take a new identity from anyone if it had no key.
      # Whoever has the secret key is its administrator already, so that serves.
      WEED_JWT_FILER_SIGNING_KEY: ${AWS_SECRET_ACCESS_KEY:?see example.env}
      AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?see example.env}
      AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?see example.env}
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["s3:/data"]
    stop_grace_period: 60s

  buckets:
    <<: *image
    restart: "no"
    command: [python, /opt/census/infra/create_buckets.py]
    environment: *buckets
    depends_on: [s3]

  # Holds the definitions, and executes the runs unless they go to workers.
  code:
    <<: *census
    build:
      context: ..
      dockerfile: infra/Dockerfile
    command: [dagster, api, grpc, --module-name, pipeline.definitions, --host, 0.0.0.0, --port, "4000"]
    volumes: ["cache:/var/lib/census", "backups:/var/backups/census"]
    healthcheck:
      test: [CMD, dagster, api, grpc-health-check, --port, "4000"]
      interval: 60s
      start_period: 120s
      start_interval: 5s
    depends_on:
      postgres: {condition: service_healthy}
      buckets: {condition: service_completed_successfully}

  daemon:
    <<: *image
    command: [dagster-daemon, run, --grpc-host, code, --grpc-port, "4000"]
    environment: *dagster
    depends_on:
      code: {condition: service_healthy}

  # It has no login, so it is published on loopback alone.
  webserver:
    <<: *image
    command: [dagit, --grpc-host, code, --grpc-port, "4000", --host, 0.0.0.0, --port, "3000"]
    environment: *dagster
    ports: ["127.0.0.1:3000:3000"]
    depends_on:
      code: {condition: service_healthy}

  redis:
    profiles: [workers]
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, "", --appendonly, "no"]

  # Each worker has a clone cache of its own, and can lose it. Any of them may take a week's backup.
  worker:
    <<: *census
    profiles: [workers]
    command: [census, worker]
    volumes: ["backups:/var/backups/census"]
    deploy:
      replicas: 2
    depends_on:
      redis: {condition: service_started}
      code: {condition: service_healthy}

volumes:
  backups:
  cache:
  postgres:
  s3:
