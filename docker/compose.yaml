# One machine, with its ports on loopback. `python docker/make_env.py` writes the secrets.
name: cpcore

x-airflow: &airflow
  image: cpcore-airflow
  pull_policy: never
  restart: unless-stopped
  environment: &environment
    AIRFLOW__CORE__EXECUTOR: CeleryExecutor
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?run docker/make_env.py}
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: admin:admin
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /opt/airflow/passwords.json
    AIRFLOW__API__SECRET_KEY: ${API_SECRET:?run docker/make_env.py}
    AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?run docker/make_env.py}
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:${POSTGRES_PASSWORD:?run docker/make_env.py}@postgres/airflow
    AIRFLOW__CELERY__RESULT_BACKEND: db+postgresql+psycopg2://airflow:${POSTGRES_PASSWORD}@postgres/airflow
    AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?run docker/make_env.py}@redis:6379/0
    AIRFLOW__CELERY__WORKER_CONCURRENCY: "1"
    AIRFLOW__WORKERS__MIN_HEARTBEAT_INTERVAL: "1"
    AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME: "0.25"
    AIRFLOW__CPCORE__JOBS_FOLDER: /jobs
    # Plain HTTP stays inside the compose network.
    AIRFLOW_CONN_SEARCH: elasticsearch://elastic:${ELASTIC_PASSWORD:?run docker/make_env.py}@elasticsearch:9200/http
  volumes:
    - ./jobs:/jobs:ro
    - store:/store
    - logs:/opt/airflow/logs
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-health: &health {interval: 5s, timeout: 10s, retries: 60}

services:
  migrate:
    <<: *airflow
    build: {context: .., dockerfile: docker/Dockerfile}
    pull_policy: build
    restart: "no"
    command: db migrate
    depends_on:
      postgres: {condition: service_healthy}

  api-server:
    <<: *airflow
    environment:
      <<: *environment
      ADMIN_PASSWORD: ${ADMIN_PASSWORD:?run docker/make_env.py}
    entrypoint: [sh, -ec]
    command:
      - |
        printf '{"admin": "%s"}' "$$ADMIN_PASSWORD" > /opt/airflow/passwords.json
        exec airflow api-server
    ports: ["127.0.0.1:8080:8080"]

  scheduler:
    <<: *airflow
    command: scheduler --skip-serve-logs

  dag-processor:
    <<: *airflow
    command: dag-processor

  worker:
    <<: *airflow
    command: celery worker --skip-serve-logs
    deploy: {replicas: 2}

  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      test: pg_isready -h 127.0.0.1 -U airflow

  redis:
    image: redis:7.2
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    command: [redis-server, --requirepass, "${REDIS_PASSWORD}"]
    healthcheck:
      <<: *health
      test: redis-cli ping | grep -q PONG

  elasticsearch:
    image: elasticsearch:9.1.5
    restart: unless-stopped
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD}
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck:
      <<: *health
      test: curl -fs -u "elastic:$$ELASTIC_PASSWORD" "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"

  # Kibana may not log in as `elastic`.
  kibana-login:
    image: elasticsearch:9.1.5
    entrypoint: [curl, --fail, --silent, --show-error]
    command:
      - --user
      - elastic:${ELASTIC_PASSWORD}
      - --header
      - "Content-Type: application/json"
      - --data
      - '{"password": "${KIBANA_PASSWORD:?run docker/make_env.py}"}'
      - http://elasticsearch:9200/_security/user/kibana_system/_password
    depends_on:
      elasticsearch: {condition: service_healthy}

  kibana:
    image: kibana:9.1.5
    restart: unless-stopped
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
      ELASTICSEARCH_USERNAME: kibana_system
      ELASTICSEARCH_PASSWORD: ${KIBANA_PASSWORD}
    ports: ["127.0.0.1:5601:5601"]
    depends_on:
      kibana-login: {condition: service_completed_successfully}

volumes:
  postgres:
  elasticsearch:
  store:
  logs:
