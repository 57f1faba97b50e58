# CPU:   docker build -t copylift .
# CUDA:  docker build -t copylift --build-arg TORCH_INDEX=https://pypi.org/simple .
# PyPI's torch brings the CUDA libraries with it; the host gives only the driver.
FROM python:3.11-slim-bookworm AS build
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1
WORKDIR /src
COPY constraints.txt .
RUN python -m venv /opt/copylift \
    && /opt/copylift/bin/pip install --no-deps -c constraints.txt --index-url "$TORCH_INDEX" torch
COPY . .
RUN /opt/copylift/bin/pip install -c constraints.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home copylift && install -d -o copylift /data /cache
COPY --from=build /opt/copylift /opt/copylift
ENV PATH=/opt/copylift/bin:$PATH COPYLIFT_HOME=/data COPYLIFT_CACHE=/cache/copylift HF_HOME=/cache/huggingface
USER 10001
WORKDIR /home/copylift
VOLUME ["/data", "/cache"]
EXPOSE 8000
ENTRYPOINT ["copylift"]
CMD ["serve", "--host", "0.0.0.0"]
