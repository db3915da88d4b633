#!/bin/sh
# Usage: coredns -conf FILE. The lab's CoreDNS may be older than the cache plugin's `disable` option.
set -eu

grep -Ev '^\s*disable (success|denial)' "$2" >/dev/shm/Corefile
exec /coredns.real -conf /dev/shm/Corefile
