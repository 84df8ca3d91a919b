# This file has not been run. Build it from the top of the repository:
#   docker build -f deploy/Dockerfile -t reach .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /installed

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /installed/bin/reach /usr/local/bin/reach
USER 65532:65532
# Mount the folder with reach.yaml here.
WORKDIR /project
EXPOSE 8080
ENTRYPOINT ["reach"]
CMD ["serve", "--http", "0.0.0.0:8080"]
