# `./new-env /srv/folioline` writes the passwords that this needs. See docs/how-to/operations/run-with-compose.md.

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local
    options: {max-size: 20m, max-file: "5"}

x-servers: &servers
  FOLIOLINE_DATABASE_URL: postgresql://folioline:${POSTGRES_PASSWORD:?run ./new-env first}@postgres/folioline
  FOLIOLINE_BROKER_URL: amqp://folioline:${RABBITMQ_PASSWORD:?run ./new-env first}@rabbitmq//

x-folioline: &folioline
  <<: *service
  image: folioline:local
  pull_policy: never
  user: ${HOME_OWNER:?run ./new-env first}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  stop_grace_period: 30s
  networks: [default, servers]
  environment: *servers
  volumes:
    - ${HOME_FOLDER:?run ./new-env first}:/var/lib/folioline
  depends_on:
    line: {condition: service_healthy}

services:
  line:
    <<: *folioline
    build: {context: .., dockerfile: ops/Dockerfile}
    command: [run]
    environment:
      <<: *servers
      FOLIOLINE_WORKERS__PROCESSES: "0"
      FOLIOLINE_WEB__PORT: "0"
      FOLIOLINE_METRICS__HOST: 0.0.0.0
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9464/metrics')"]
      interval: 15s
      start_period: 120s
    depends_on:
      postgres: {condition: service_healthy}
      rabbitmq: {condition: service_healthy}

  workers:
    <<: *folioline
    command: [worker]

  # A process of their own, so that no robot waits for a newspaper page.
  shelf-workers:
    <<: *folioline
    command: [worker, --processes, "1", --shelves]

  # It starts once there is an account: docker compose run --rm line users add NAME --role admin
  desk:
    <<: *folioline
    command: [serve, --host, 0.0.0.0, --port, "8750"]
    ports: ["127.0.0.1:8750:8750"]

  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: folioline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run ./new-env first}
    shm_size: 256m
    networks: [servers]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, folioline]
      interval: 5s
      retries: 12

  # Messages carry no state, so the broker needs no volume.
  rabbitmq:
    <<: *service
    image: rabbitmq:4.1
    user: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: folioline
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?run ./new-env first}
    networks: [servers]
    healthcheck:
      test: [CMD, rabbitmq-diagnostics, --quiet, check_port_connectivity]
      interval: 20s
      start_period: 60s

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
      - --storage.tsdb.retention.size=2GB
    cap_drop: [ALL]
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    <<: *service
    image: grafana/grafana:12.2.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run ./new-env first}
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/line.json
    cap_drop: [ALL]
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

networks:
  servers: {internal: true}

volumes:
  postgres:
  prometheus:
  grafana:
