# One host on PostgreSQL. docs/production.md says how to make the .env that this needs.
name: kiln

services:
  kiln:
    build: ..
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      KILN_STORE: postgres://kiln@postgres/kiln?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in deploy/.env}
      KILN_ADMIN_TOKEN: ${KILN_ADMIN_TOKEN:?put KILN_ADMIN_TOKEN in deploy/.env}
      KILN_SECRET_KEY: ${KILN_SECRET_KEY:?put KILN_SECRET_KEY in deploy/.env}
      KILN_PUBLIC_URL: ${KILN_PUBLIC_URL:-http://localhost:8080}
    ports:
      - "8080:8080"
      - "127.0.0.1:8081:8081"
    volumes:
      - kiln:/var/lib/kiln
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    # Longer than --drain, so that running jobs are given back and not left to their leases.
    stop_grace_period: 30s

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: kiln
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP, since the server that initialises the database listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=kiln]
      interval: 2s
      retries: 30

volumes:
  kiln:
  postgres:
