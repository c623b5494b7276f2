package settings

import (
	"fmt"
	"math/big"
)

// A Secret is text that hides itself when it is printed.
type Secret string

func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return "********"
}

// A Word is one of the choices in its flag's "words" tag, in lower case.
type Word string

// A List is items in lower case.
type List []string

// A Mask is a set of processors. The zero value stands for all of them.
type Mask struct{ Processors []int }

func (m Mask) String() string {
	var bits big.Int
	for _, i := range m.Processors {
		bits.SetBit(&bits, i, 1)
	}
	return fmt.Sprintf("%#x", &bits)
}

// An Address is where to listen: HOST:PORT, Off, or empty for the default.
type Address string

// Off is the address of a server that is not wanted.
const Off Address = "off"
