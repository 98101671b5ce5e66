#!/usr/bin/env bash
# set-up.sh FOLDER HOST...
# Gives a hub's folder what it lacks of settings, broker logins and a certificate authority,
# and a new certificate for these names. Tables are sent to the first.
set -euo pipefail
umask 077

fail() { echo "set-up.sh: $*" >&2; exit 2; }
quietly() { local said; said=$("$@" 2>&1) || fail "$said"; }

(($# >= 2)) || fail "usage: set-up.sh FOLDER HOST..."
here=$(dirname "$(realpath "$0")")
cd "$1" || fail "cannot enter $1"
shift

names=""
for host in "$@" localhost 127.0.0.1; do
  if [[ $host =~ ^[0-9.]+$ || $host =~ ^[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*$ ]]; then
    names+=",IP:$host"
  elif [[ $host =~ ^[[:alnum:]][[:alnum:].-]*$ ]]; then
    names+=",DNS:$host"
  else
    fail "$host is not a host name or address; give it without a scheme or port"
  fi
done

certificate=(openssl req -config /dev/null -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256
  -addext subjectKeyIdentifier=hash)
if [[ ! -e ca.pem ]]; then
  quietly "${certificate[@]}" -keyout ca.key -out ca.pem -days 7305 -subj "/CN=Pitwatch authority" \
    -addext basicConstraints=critical,CA:TRUE,pathlen:0 -addext keyUsage=critical,keyCertSign,cRLSign
fi
[[ -e ca.key ]] || fail "ca.key is missing, so no certificate can be made under ca.pem"
# 825 days is the longest that Apple's browsers accept.
quietly "${certificate[@]}" -keyout server.key.new -out server.pem.new -days 825 -subj "/CN=Pitwatch hub" \
  -CA ca.pem -CAkey ca.key -addext "subjectAltName=${names#,}" -addext authorityKeyIdentifier=keyid \
  -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth
mv server.key.new server.key
mv server.pem.new server.pem

if [[ ! -e mosquitto.logins ]]; then
  for login in hub display; do
    openssl rand -hex 32 >"$login.password"
    echo "$login:$(<"$login.password")"
  done >mosquitto.logins.new
  quietly mosquitto_passwd -U mosquitto.logins.new
  mv mosquitto.logins.new mosquitto.logins
fi

for file in mosquitto.conf mosquitto.acl hub.toml; do
  [[ -e $file ]] || cp "$here/$file" .
done
echo "The hub's certificate is for $*. Browsers must trust $PWD/ca.pem." >&2
