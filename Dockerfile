FROM python:3.11-slim-bookworm

# "production" alone leaves out the neural engines, and 2.7 GB.
ARG EXTRAS=production,neural

# Meteor takes its English synonyms from WordNet.
RUN apt-get update \
    && apt-get install -y --no-install-recommends wordnet-base \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[${EXTRAS}]" \
    && useradd --uid 10001 --create-home evalsite \
    && install -d -o evalsite -g evalsite /data

ENV EVALSITE_DATA_DIR=/data \
    XDG_CACHE_HOME=/data/cache \
    NUMBA_CACHE_DIR=/data/cache/numba \
    PYTHONUNBUFFERED=1
USER evalsite
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["evalsite", "serve", "--host", "0.0.0.0", "--port", "8000"]
