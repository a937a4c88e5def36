#!/bin/sh
# Ingest the example corpus, verify a dozen claims and audit one. Needs `claimcourt` on the PATH.
set -eu
examples=$(dirname "$0")
export CLAIMCOURT_WORKSPACE="${1:-.demo}"

run() {
    printf '\n$ claimcourt %s\n' "$*"
    claimcourt "$@"
}

claim="The Saltmere ferry still runs on diesel."
run ingest "$examples/harbour"
run verify "$examples/claims.csv"
run verify --claim "$claim"
run audit "$(claimcourt verify --claim "$claim" --json | sed 's/.*"verdict_id": "\([0-9a-f]*\)".*/\1/')"
