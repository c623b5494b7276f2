// Package asm holds what the assembly generators have in common.
package asm

import (
	"github.com/mmcloughlin/avo/build"
)

// Generate writes the assembly and its Go declarations, where the flags say.
func Generate() {
	build.ConstraintExpr("amd64")
	build.Generate()
}
