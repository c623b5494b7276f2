#!/usr/bin/env bash
# HiveOS runs this in the foreground, and again whenever it ends.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=deploy/hiveos/h-manifest.conf
. ./h-manifest.conf

# xargs splits the extra arguments at spaces and honours quotes, but runs nothing in them.
words=$(jq --raw-output ._flags "$CUSTOM_CONFIG_FILENAME" | xargs printf '%s\n')
mapfile -t flags <<<"$words"

export LODE_CONFIG=$CUSTOM_CONFIG_FILENAME

# lode knows every way to write --listen, so it is asked what the arguments come to.
rm -f "$CUSTOM_ADDRESS_FILENAME"
listen=$(./lode config check "${flags[@]}" | jq --raw-output .listen)
if [[ $listen == off || $listen =~ :0+$ ]]; then
	echo "lode: HiveOS reads its statistics from --listen, which is $listen: give it a fixed port in the extra arguments, or leave it out" >&2
	exit 2
fi
# A miner that listens on every interface is found at the loopback one.
sed -E 's/^(0\.0\.0\.0|\[::\])?:/127.0.0.1:/' <<<"$listen" >"$CUSTOM_ADDRESS_FILENAME"

exec ./lode "${flags[@]}"
