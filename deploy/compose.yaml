# This file has not been run. It expects beside it:
#   project/   reach.yaml and its specs, with `ledger: {env: REACH_LEDGER}`; user 65532 must be able to read them
#   tls/       certificate.pem and key.pem, for `public_url`
#   .env       LEDGER_PASSWORD, in letters and digits, and the variables that reach.yaml names

services:
  proxy:
    image: nginx:stable
    ports: ["443:443"]
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/nginx/tls:ro
    depends_on: [reach]

  reach:
    build: {context: .., dockerfile: deploy/Dockerfile}
    deploy: {replicas: 2}
    restart: unless-stopped
    read_only: true
    stop_grace_period: 45s
    volumes:
      - ./project:/project:ro
    env_file: .env
    environment:
      # No TLS, since the database is only on this file's own network.
      REACH_LEDGER: postgres://reach:${LEDGER_PASSWORD:?}@ledger/reach?sslmode=disable
    depends_on:
      ledger: {condition: service_healthy}

  ledger:
    image: postgres:15
    restart: unless-stopped
    volumes:
      - ledger:/var/lib/postgresql/data
    environment:
      POSTGRES_USER: reach
      POSTGRES_PASSWORD: ${LEDGER_PASSWORD:?}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, reach]
      interval: 2s
      retries: 30

volumes:
  ledger:
