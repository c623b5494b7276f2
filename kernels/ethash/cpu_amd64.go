package ethash

import (
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
)

func simdKernels() (list []kernels.CPUKernel) {
	for _, isa := range dag.VectorISAs {
		list = append(list, kernels.CPUKernel{
			Name:      string(isa),
			Supported: isa.Supported(),
			Group:     lightNonces,
			New:       func() kernels.Scanner { return &scanner{ISA: isa, batch: new(batch)} },
			Fill:      isa.Filler(parents),
		})
	}
	return list
}
