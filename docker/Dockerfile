FROM python:3.11-slim-bookworm

RUN useradd --create-home --uid 50000 airflow
COPY pyproject.toml README.md requirements.txt /src/
COPY cpcore /src/cpcore
COPY plugins /src/plugins
RUN pip install --no-cache-dir --constraint /src/requirements.txt \
        "/src[airflow,celery,elasticsearch,opensearch,s3]" \
    && install -d -o airflow /opt/airflow /opt/airflow/logs /store
COPY dags /opt/airflow/dags

USER airflow
WORKDIR /opt/airflow
ENV AIRFLOW_HOME=/opt/airflow
# So that workers need no network.
RUN cpcore download
ENTRYPOINT ["airflow"]
