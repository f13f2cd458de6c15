# One image for every role. Build it from the project's root: docker build -f infra/Dockerfile .
FROM python:3.11-slim-trixie

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 census \
    && install -d -o census -g census -m 0700 /var/lib/census /var/lib/dagster /var/backups/census

COPY . /opt/census
RUN python -m pip install --no-cache-dir --constraint /opt/census/requirements.lock '/opt/census[celery]' \
    && ln -s /opt/census/dagster.yaml /var/lib/dagster/dagster.yaml

ENV CENSUS_HOME=/var/lib/census \
    DAGSTER_HOME=/var/lib/dagster \
    DAGSTER_DISABLE_TELEMETRY=1 \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/census

# A reader that runs out of time is killed with its git processes, which something must then reap.
ENTRYPOINT ["tini", "--"]
CMD ["census", "--help"]
