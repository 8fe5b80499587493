# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that ./dev needs, and how it gets them.

# They build the view's page. Any Node.js from 18 will do, wherever it came from.
node_packages=()
command -v node >/dev/null || node_packages+=(nodejs)
command -v npm >/dev/null || node_packages+=(npm)

build_packages=(
  g++ cmake ninja-build ccache pkgconf python3
  libassimp-dev libbullet-dev libmeshoptimizer-dev
  libasio-dev libboost1.81-dev libboost-url1.81-dev libbrotli-dev libcli11-dev libfmt-dev
  libglm-dev libhwy-dev libicu-dev liblz4-dev libprotobuf-dev libpugixml-dev libsodium-dev
  libspdlog-dev libssl-dev libtomlplusplus-dev libutfcpp-dev libzstd-dev nlohmann-json3-dev
  prometheus-cpp-dev protobuf-compiler zlib1g-dev
  libbenchmark-dev libgmock-dev libgtest-dev "${node_packages[@]}"
)
browser_packages=(chromium fonts-dejavu-core)
test_packages=(clang-19 libclang-rt-19-dev llvm-19 dpkg-dev file git iproute2 jq mono-mcs mono-runtime)
lint_packages=(black clang-format-19 clang-tidy-19 flake8 mypy shellcheck)

require_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "dev: cannot install packages on this system; it needs the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "dev: installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# The tools that build, check and format the TypeScript.
require_node_modules() {
  [[ node_modules/.package-lock.json -nt package-lock.json ]] ||
    npm ci --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error >&2
}
