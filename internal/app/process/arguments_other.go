//go:build !linux

package process

// ShowArguments does nothing: only on Linux can lode change what others see of them.
func ShowArguments([]string) {}
