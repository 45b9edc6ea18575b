# From the project's folder, with a catalog in ./company and tokens in .env:
#   docker compose --project-directory . -f scripts/deploy/compose.yaml up -d
# Add --profile postgres, qdrant or ollama, and the .env line given above each.
name: athena

services:
  athena:
    build: .
    restart: unless-stopped
    stop_grace_period: 1m
    env_file:
      - path: .env
        required: false
    environment:
      ATHENA_CATALOG: /company
      ATHENA_DATA: /var/lib/athena/data
    volumes:
      - athena:/var/lib/athena
      - ./company:/company:ro
    # Only for Slack over HTTP or Mattermost's commands and buttons, behind your proxy.
    ports:
      - 127.0.0.1:8080:8080
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    depends_on:
      postgres: {condition: service_healthy, required: false}
      qdrant: {condition: service_started, required: false}
      ollama: {condition: service_started, required: false}

  # POSTGRES_PASSWORD=… and DATABASE_URL=postgres://athena:…@postgres/athena
  postgres:
    profiles: [postgres]
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: athena
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, athena]
      interval: 5s

  # QDRANT_URL=http://qdrant:6334
  qdrant:
    profiles: [qdrant]
    image: qdrant/qdrant:v1.16.3
    restart: unless-stopped
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes:
      - qdrant:/qdrant/storage

  # OLLAMA_HOST=http://ollama:11434 and CHAT_MODEL=…
  ollama:
    profiles: [ollama]
    image: ollama/ollama:0.24.0
    restart: unless-stopped
    environment:
      OLLAMA_NO_CLOUD: "1"
    volumes:
      - ollama:/root/.ollama

volumes:
  athena:
  postgres:
  qdrant:
  ollama:
