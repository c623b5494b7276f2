#!/bin/sh
# An example for lode --hook. It sets a power limit for each algorithm, keeps the
# memory's clock low while a DAG is built, and logs each problem.
#
# The figures are examples: choose your own for your cards. nvidia-smi needs root
# for these settings. docs/reload.md lists the events and their variables.
set -eu

# smi runs nvidia-smi on each card of the event.
smi() {
	for address in ${HOOK_PCI-}; do
		nvidia-smi --id="$address" "$@"
	done
}

case ${HOOK_EVENT-} in
algorithm_start)
	case ${HOOK_ALGORITHM-} in
	ethash | etchash) smi --power-limit=130 ;;
	*) smi --power-limit=170 ;;
	esac
	;;
dag_begin) smi --lock-memory-clocks=5001,5001 ;;
dag_end) smi --reset-memory-clocks ;;
problem_begin) logger -t lode -- "${HOOK_SUBJECT-}: ${HOOK_TEXT-} ${HOOK_CURE-}" ;;
problem_end) logger -t lode -- "${HOOK_SUBJECT-}: ${HOOK_CODE-} is over" ;;
esac
