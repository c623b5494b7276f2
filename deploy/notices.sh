#!/usr/bin/env bash
# Prints the licences and notices of Go and of every module that is linked into lode,
# for $GOOS and $GOARCH. Run it at the top of the checkout.
set -euo pipefail
export CGO_ENABLED=0

echo "lode is built with the following software."
{
	echo "Go $(go env GOROOT)"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/lode | sort -u
} | while read -r name folder; do
	printf '\n======== %s ========\n\n' "$name"
	# grep fails the build if a module has no licence.
	find "$folder/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort | grep . | xargs -d '\n' cat
done
