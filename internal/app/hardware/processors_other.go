//go:build !linux

package hardware

import "errors"

func usable([]int) ([]int, error) {
	return nil, errors.New("it works only on Linux; use -t, or on Windows start /affinity")
}
