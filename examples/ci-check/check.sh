#!/bin/sh
# A step for any CI service. It exits 4 if an answer says something that its context doesn't.
exec claimcourt check "${1:-$(dirname "$0")/answers.jsonl}" --fail-on unsupported -o findings.jsonl
