# From the repository's root:  docker build -f deploy/Dockerfile -t posewired .
FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN ./dev build && strip build/release/bin/posewire*

FROM debian:12-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
      libassimp5 libbullet3.24 libmeshoptimizer2d \
      libboost-url1.81.0 libbrotli1 libfmt9 libhwy1 libicu72 liblz4-1 libprometheus-cpp-core1.0 \
      libprotobuf32 libpugixml1v5 libsodium23 libspdlog1.10 libssl3 libtomlplusplus3 libzstd1 \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/build/release/bin/posewire* /usr/local/bin/
COPY examples/assets /usr/local/share/posewire/assets
COPY deploy/container.toml /usr/local/share/posewire/

USER 65532:65532
# A file of your own, given with --config, replaces this one whole.
ENV POSEWIRE_CONFIG=/usr/local/share/posewire/container.toml
EXPOSE 40000/udp 40080/tcp
ENTRYPOINT ["posewired"]
CMD ["--assets", "/usr/local/share/posewire/assets"]
