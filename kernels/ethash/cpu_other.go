//go:build !amd64

package ethash

import "github.com/lodeminer/lode/kernels"

func simdKernels() []kernels.CPUKernel { return nil }
