#!/bin/sh
# Checks an unpacked Pitwatch export with sha256sum and OpenSSL 3. Run it in that folder.
set -eu
fail() { echo "FAILED: $1"; exit 1; }
sum() { printf '%s' "$1" | sha256sum | cut -c 1-64; }
named() { openssl pkey -pubin -in "$1" -outform DER | tail -c 32 | od -An -v -tx1 | tr -d ' \n'; }
signed() { openssl pkeyutl -verify -pubin -inkey "${3:-key.pem}" -rawin -in "$1" -sigfile "$2" >/dev/null; }

signed SHA256SUMS SHA256SUMS.sig || fail "the list of parts is not as it was signed"
sha256sum --check --quiet SHA256SUMS || fail "a part has been changed or removed"
signed checkpoint.txt checkpoint.sig || fail "the checkpoint is not as it was signed"

before=$(sed -n 's/^  "chain": "\(.*\)",$/\1/p' about.json)
while read -r chain number time utc kind round digest content; do
  [ "$content" = - ] || [ "$(sum "$content")" = "$digest" ] || fail "record $number has been changed"
  [ "$(sum "$before $number $time $utc $kind $round $digest")" = "$chain" ] || fail "record $number is out of place"
  before=$chain
done <records.txt
[ "$(cut -d ' ' -f 6 checkpoint.txt)" = "$before" ] || fail "the records do not end at the checkpoint"

if [ -e notes.txt ]; then
  signed notes.txt notes.sig hub-key.pem || fail "the notes are not as they were signed"
  tail -n 1 notes.txt | sha256sum --check --quiet || fail "the notes belong to another export"
  echo "Staff's notes are signed by hub key $(named hub-key.pem)"
fi
echo "Intact, and signed by key $(named key.pem)"
