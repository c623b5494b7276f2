#!/bin/sh
# An upgrade restarts the running miners. Nothing here starts or enables one.
set -e
if [ "$1" = configure ] && [ -d /run/systemd/system ]; then
	systemctl daemon-reload
	systemctl try-restart lode.service 'lode@*.service' || true
fi
