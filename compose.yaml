# Put POSTGRES_PASSWORD (letters and digits) and any COPYLIFT_* settings in .env, then:
#   docker compose up -d --build
x-copylift: &copylift
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 45s
  env_file: [{ path: .env, required: false }]
  environment:
    COPYLIFT_DATABASE_URL: postgresql://copylift:${POSTGRES_PASSWORD:?set it in .env}@postgres/copylift
    COPYLIFT_REDIS_URL: redis://redis:6379/0
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  api:
    <<: *copylift
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s

  worker:
    <<: *copylift
    command: [worker]
    volumes: ["cache:/cache"]

  scheduler:
    <<: *copylift
    command: [scheduler]

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # It only carries messages, so it saves nothing; and eviction would drop Celery's keys.
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  postgres:
    image: postgres:15-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: copylift
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, copylift]
      interval: 5s

volumes:
  cache:
  postgres:
