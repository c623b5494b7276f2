#!/bin/sh
set -e
if [ "$1" = remove ] && [ -d /run/systemd/system ]; then
	systemctl stop lode.service 'lode@*.service' || true
	systemctl disable lode.service lode@.service || true
fi
