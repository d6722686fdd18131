# An OpenEnv server. See docs/serving.md. This image has never been built.
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium tini \
        fonts-liberation fonts-wqy-microhei fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/awg-gym
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY awg_env awg_env
COPY awg_agents awg_agents
RUN pip install --no-cache-dir --constraint constraints.txt '.[serve,sandbox]'

RUN useradd --create-home awg
USER awg
WORKDIR /home/awg
ENV AWG_BROWSER=/usr/bin/chromium

EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
# tini collects the browser's processes. On this address the server needs AWG_SERVER_TOKEN.
ENTRYPOINT ["tini", "--", "awg", "serve", "--host", "0.0.0.0"]
CMD ["miniwob"]
