FROM python:3.12-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt '/source[postgres]' \
    && useradd --system --create-home --uid 10001 longwatch \
    && install -d -o longwatch /data

USER longwatch
WORKDIR /data
VOLUME /data
ENV DATABASE_URL=sqlite:////data/longwatch.db HEALTH_PORT=8080 PYTHONUNBUFFERED=1

HEALTHCHECK --interval=60s --timeout=15s --start-period=120s CMD ["longwatch", "health"]
ENTRYPOINT ["longwatch"]
CMD ["run"]
