//go:build !amd64

package dag

// VectorISAs are the instruction sets besides Plain, widest first.
var VectorISAs []ISA

// Supported reports whether this processor has the instructions.
func (v ISA) Supported() bool { return v == Plain }

func fastestNextRow() rowHasher { return plainNextRow }

func (v ISA) vectorCompute([]Item, int, []uint32, []Item) { panic("no assembly for " + v) }
