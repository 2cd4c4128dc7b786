# `docker compose up` crawls the simulator; with GOOGLE_PLACES_API_KEY in .env, it crawls Google.
# See docs/compose.md.
name: placescout

x-container: &container
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-service: &service
  <<: *container
  read_only: true
  tmpfs: [/tmp]
  env_file:
    - path: .env
      required: false
  # These win over .env, whose paths and ports are the host's.
  environment:
    PLACESCOUT_BACKEND: embedded
    PLACESCOUT_DATA_DIR: /data
    PLACESCOUT_LEDGER_DIR: /ledger
    PLACESCOUT_MODEL_DIR: /opt/model
    PLACESCOUT_HOST: 0.0.0.0
    PLACESCOUT_PORT: "8000"
    PLACESCOUT_METRICS_HOST: 0.0.0.0
    PLACESCOUT_METRICS_PORT: "9464"
    PLACESCOUT_SIMULATOR_URL: http://simulator:8080
  volumes:
    - data:/data
    - ledger:/ledger
    - ./deploy/regions:/app/deploy/regions:ro
  depends_on:
    simulator:
      condition: service_healthy

services:
  crawler:
    <<: *service
    build:
      dockerfile: Dockerfile.crawler
    command: [placescout, run, crawler]

  classifier:
    <<: *service
    build:
      dockerfile: Dockerfile.classifier
    command: [placescout, run, classifier]

  api:
    <<: *service
    build:
      dockerfile: Dockerfile.crawler
    command: [placescout, run, api]
    ports: ["127.0.0.1:${PLACESCOUT_PORT:-8000}:8000"]

  websites:
    <<: *service
    build:
      dockerfile: Dockerfile.crawler
      args:
        EXTRAS: azure,ocr
    command: [placescout, run, websites]

  # It takes the messages of `classified-images`, so it runs only with COMPOSE_PROFILES=analyzer.
  analyzer:
    <<: *service
    profiles: [analyzer]
    build:
      dockerfile: Dockerfile.crawler
    command: [placescout, run, analyzer]

  simulator:
    <<: *container
    build:
      dockerfile: Dockerfile
    command: [python, -m, placescout_simulator, --host, 0.0.0.0, --port, "8080", --shops, "120"]
    read_only: true
    healthcheck:
      test: [CMD, python, /opt/probe.py, "http://127.0.0.1:8080/simulator/bill"]
      interval: 10s

  prometheus:
    <<: *container
    image: docker.io/prom/prometheus:v3.5.1
    command:
      - --config.file=/etc/prometheus/compose.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]

  alertmanager:
    <<: *container
    image: docker.io/prom/alertmanager:v0.28.1
    entrypoint: [sh, /etc/alertmanager/start.sh, --storage.path=/alertmanager]
    environment:
      ALERT_WEBHOOK_URL: ${ALERT_WEBHOOK_URL:-}
    volumes:
      - ./deploy/alertmanager:/etc/alertmanager:ro
      - alertmanager:/alertmanager
    ports: ["127.0.0.1:${ALERTMANAGER_PORT:-9093}:9093"]

  grafana:
    <<: *container
    image: docker.io/grafana/grafana:12.3.3
    environment:
      PROMETHEUS_URL: http://prometheus:9090
      # Anyone on this host may look, and no one can sign in.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
    volumes:
      - ./deploy/grafana/grafana.ini:/etc/grafana/grafana.ini:ro
      - ./deploy/grafana/datasources.yml:/etc/grafana/provisioning/datasources/datasources.yml:ro
      - ./deploy/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/dashboards.yml:ro
      - ./deploy/grafana/placescout.json:/etc/dashboards/placescout.json:ro
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]

volumes:
  data:
  ledger:
  prometheus:
  alertmanager:
