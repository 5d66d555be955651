#!/usr/bin/env bash
# Installs the programs that the tests drive, where they are missing: SeaweedFS (an S3 server) into the folder given,
# and Chromium, strace and iproute2 from the system's packages.
set -euo pipefail
tools=$1

if [ ! -x "$tools/bin/weed" ]; then
  if command -v weed > /dev/null; then
    mkdir -p "$tools/bin" && ln -s "$(command -v weed)" "$tools/bin/weed"
  elif conda=$(command -v micromamba || command -v mamba || command -v conda); then
    "$conda" create --yes --quiet --prefix "$tools" --channel conda-forge seaweedfs
  else
    echo "The tests need SeaweedFS: put weed on PATH, or micromamba so that it can be installed." >&2
    exit 1
  fi
fi

missing=()
for program in chromium:chromium chromedriver:chromium-driver strace:strace ip:iproute2; do
  command -v "${program%:*}" > /dev/null || missing+=("${program#*:}")
done
if [ ${#missing[@]} -gt 0 ]; then
  if [ "$(id -u)" != 0 ] || ! command -v apt-get > /dev/null; then
    echo "The tests need more programs. On Debian: sudo apt-get install ${missing[*]}" >&2
    exit 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}" > /dev/null
fi
