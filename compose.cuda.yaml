# docker compose -f compose.yaml -f compose.cuda.yaml up -d --build
services:
  worker:
    build:
      args: { TORCH_INDEX: "https://pypi.org/simple" }
    environment:
      COPYLIFT_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]
