#!/usr/bin/env bash
# Installs the programs that the tests drive, where they are missing: SeaweedFS (an S3 server) into the folder given,
# and the rest from the system's packages.
set -euo pipefail
tools=$1

seaweedfs() {
  if [ -x "$tools/bin/weed" ]; then
    return
  elif command -v weed > /dev/null; then
    mkdir -p "$tools/bin" && ln -s "$(command -v weed)" "$tools/bin/weed"
  elif conda=$(command -v micromamba || command -v mamba || command -v conda); then
    "$conda" create --yes --quiet --prefix "$tools" --channel conda-forge seaweedfs > /dev/null
  else
    echo "The tests need SeaweedFS: put weed on PATH, or micromamba so that it can be installed." >&2
    return 1
  fi
}

system_packages() {
  local missing=()
  for program in chromium:chromium chromedriver:chromium-driver strace:strace ip:iproute2 osra:osra \
    java:default-jre-headless; do
    command -v "${program%:*}" > /dev/null || missing+=("${program#*:}")
  done
  [ -e /usr/share/java/opsin-cli.jar ] || missing+=(libopsin-java)
  # The OpenCV that PaddleOCR asks for needs it.
  compgen -G "/usr/lib*/*/libGL.so.1" > /dev/null || missing+=(libgl1)
  if [ ${#missing[@]} = 0 ]; then
    return
  elif [ "$(id -u)" != 0 ] || ! command -v apt-get > /dev/null; then
    echo "The tests need more programs. On Debian: sudo apt-get install ${missing[*]}" >&2
    return 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
    --option Dpkg::Options::=--force-unsafe-io "${missing[@]}" > /dev/null
}

seaweedfs &
system_packages
wait $!
