FROM python:3.12-slim

# On PostgreSQL, every backup needs pg_dump, and so does the one before each migration.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt '/source[postgres]' \
    && useradd --create-home --uid 10001 longwatch \
    && install -d -o longwatch /data

USER longwatch
WORKDIR /data
VOLUME /data
ENV DATABASE_URL=sqlite:////data/longwatch.db HEALTH_PORT=8080 PYTHONUNBUFFERED=1
# Without this, glibc keeps a pool of freed memory for every thread, and the bot grows larger.
ENV MALLOC_ARENA_MAX=1

HEALTHCHECK --interval=60s --timeout=15s --start-period=120s CMD ["longwatch", "health"]
ENTRYPOINT ["longwatch"]
CMD ["run"]
