#!/usr/bin/env bash
# The HiveOS agent sources this, and then reads $khs and $stats.
# shellcheck disable=SC2034

# shellcheck source=deploy/hiveos/h-manifest.conf
. "$(dirname "${BASH_SOURCE[0]}")/h-manifest.conf"

if [[ -s $CUSTOM_ADDRESS_FILENAME ]] &&
	stats=$(curl --silent --fail --globoff --noproxy '*' --max-time "${API_TIMEOUT:-5}" "http://$(<"$CUSTOM_ADDRESS_FILENAME")/api/v1/hiveos"); then
	khs=$(jq .total_khs <<<"$stats")
else
	khs=0
	stats=null
fi
