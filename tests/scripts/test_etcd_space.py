"""The masters' timer keeps three real etcd members below their quota, and makes room in ones that have reached it."""

import json
import re

import pytest

from tests.scripts.real_etcd import QUOTA, run_beside_etcd

pytestmark = pytest.mark.booted

WRITING = r"""
OWN=127.0.0.10
set_deadline 120
head -c 128K /dev/urandom | base64 --wrap 0 >value
put() {
  jq --null-input --arg key "$1" --rawfile value value '{key: ($key | @base64), $value}' >request
  etcd_call $OWN v3/kv/put @request
}
is_intact() {
  etcd_call $OWN v3/kv/range "$(jq --null-input --arg key "$1" '{key: ($key | @base64)}')"
  jq --join-output '.kvs[0].value' "$RUN/etcd" | cmp - value
}
# etcd counts a page as free only after a later write.
has_free_pages() {
  local sizes
  etcd_call $OWN v3/kv/put '{"key": "eA=="}' || return
  for address in $(doc '.masters[].address'); do
    sizes=$(database_sizes "$address") && ((${sizes#* } * 2 < ${sizes% *})) || return
  done
}
"""
FRAGMENTED = r"""
for _ in {1..140}; do put kept; done
# Writing alone leaves pages free, and this takes them back.
look_after_the_cluster
: >etcd.log
echo "== in use"
look_after_the_cluster
echo "== compacted"
try_compact $OWN
wait_for "free pages" "" has_free_pages
stop 2
look_after_the_cluster
echo "== before: $(grep --count 'starting defragment' etcd.log)"
start 2
wait_for "all members" "" members_are_healthy $OWN
look_after_the_cluster
is_intact kept
for address in $(doc '.masters[].address'); do echo "size: $(database_sizes "$address")"; done
"""
OLD_REVISIONS = r"""
for _ in {1..400}; do put kept || break; done
try_list_space_alarms $OWN
echo "alarms: $(<"$RUN/alarms")"
look_after_the_cluster
echo "size: $(database_sizes $OWN)"
is_intact kept
if put another; then echo "It takes writes."; fi
"""
# The first alarms still leave free pages to take back.
LIVE_DATA = r"""
for number in {1..400}; do
  put "key$number" || (look_after_the_cluster) || break
done
echo "refused: $(cat "$RUN/cause" "$RUN/next")"
is_intact key1
if put another; then echo "It takes writes."; fi
"""


def file_sizes(output):
    return [int(size) for size in re.findall(r"^size: (\d+)", output, re.MULTILINE)]


def test_members_are_defragmented_in_turn_before_they_fill_and_none_while_another_is_down(tmp_path, cannot_run):
    output = run_beside_etcd(tmp_path, cannot_run, WRITING + FRAGMENTED, count=3, own_slot=0)
    in_use, _, rest = output.partition("== in use")[2].partition("== compacted")
    assert "Defragmenting" not in in_use
    assert "== before: 0\n" in rest
    order = re.findall(r"^Defragmenting the etcd member at (\S+)", rest.partition("== before")[2], re.MULTILINE)
    assert order == ["127.0.0.11", "127.0.0.12", "127.0.0.10"]
    logged = [json.loads(line)["msg"] for line in (tmp_path / "etcd.log").read_text().splitlines() if "defrag" in line]
    turns = [message for message in logged if message.endswith(" defragment")]
    assert turns == ["starting defragment", "finished defragment"] * 3
    sizes = file_sizes(output)
    assert len(sizes) == 3 and max(sizes) < QUOTA / 8


def test_an_etcd_that_is_full_of_old_revisions_takes_writes_again(tmp_path, cannot_run):
    output = run_beside_etcd(tmp_path, cannot_run, WRITING + OLD_REVISIONS, count=3, own_slot=0)
    assert "NOSPACE" in output.partition("alarms:")[2] and "It takes writes." in output
    assert max(file_sizes(output)) < QUOTA / 8


def test_an_etcd_that_is_full_of_live_data_keeps_it_and_asks_for_a_larger_quota(tmp_path, cannot_run):
    output = run_beside_etcd(tmp_path, cannot_run, WRITING + LIVE_DATA, count=3, own_slot=0)
    refusal = output.partition("refused:")[2]
    assert "etcd is full" in refusal and "Raise etcdStorageLimitGB" in refusal and "It takes writes." not in refusal
