#!/usr/bin/env bash
# HiveOS sources this before each start, to turn the flight sheet into lode's
# config file. The extra arguments go under a comment key, for h-run.sh.
# The address and the log are set here too, so that those arguments can overrule them.

jq --null-input \
	--arg algo "${CUSTOM_ALGO:-}" \
	--arg urls "${CUSTOM_URL:-}" \
	--arg user "${CUSTOM_TEMPLATE:-}" \
	--arg pass "${CUSTOM_PASS:-x}" \
	--arg listen "$CUSTOM_LISTEN" \
	--arg log "$CUSTOM_LOG_BASENAME.log" \
	--arg flags "${CUSTOM_USER_CONFIG:-}" \
	'{algo: $algo, url: ($urls | [scan("\\S+")]), user: $user, pass: $pass, listen: $listen, "log-file": $log, _flags: $flags}' \
	>"$CUSTOM_CONFIG_FILENAME"
