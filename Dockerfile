# docker build -t morelike .                              the base install, which runs models too
# docker build -t morelike:semantic --target semantic .   with PyTorch, and the default model unasked

# Any image with a shell, and Python 3.11 or newer with venv.
ARG BASE_IMAGE=python:3.13-slim

FROM ${BASE_IMAGE} AS libraries
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
RUN python3 -m venv /opt/morelike
ENV PATH=/opt/morelike/bin:$PATH
WORKDIR /source
# Libraries come before the code, so that a change to the code does not install them again.
COPY pyproject.toml constraints.txt ./
RUN python -c "import tomllib; \
print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
    > requirements.txt && pip install -c constraints.txt -r requirements.txt

FROM libraries AS build
COPY . .
RUN pip install -c constraints.txt .

FROM libraries AS build-semantic
ARG TORCH_SOURCE="--index-url https://download.pytorch.org/whl/cpu"
RUN pip install -c constraints.txt --no-deps ${TORCH_SOURCE} torch
COPY . .
RUN pip install -c constraints.txt ".[semantic]"

FROM ${BASE_IMAGE} AS runtime
# `--user` may name an id that the image does not know, so it needs a writable home, and a name.
ENV PATH=/opt/morelike/bin:$PATH HOME=/tmp USER=morelike PYTHONUNBUFFERED=1 \
    MORELIKE_HOST=0.0.0.0 MORELIKE_PORT=8000 MORELIKE_DATA_HOME=/data HF_HOME=/models
RUN mkdir -m 1777 /data /models
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client, os; \
server = http.client.HTTPConnection('127.0.0.1', int(os.environ['MORELIKE_PORT'])); \
server.request('GET', '/healthz'); raise SystemExit(server.getresponse().status != 200)"]
# /photos exists only when something is mounted there. Without it the demo is served.
ENTRYPOINT ["sh", "-c", \
    "[ -e /photos ] && export MORELIKE_FOLDER=\"${MORELIKE_FOLDER:-/photos}\"; exec morelike \"$@\"", \
    "morelike"]
CMD ["serve"]

FROM runtime AS semantic
COPY --from=build-semantic /opt/morelike /opt/morelike
VOLUME /data /models
USER 1000:1000

# Last, so that it is the default.
FROM runtime AS standard
COPY --from=build /opt/morelike /opt/morelike
VOLUME /data /models
USER 1000:1000
