package process

import (
	"os"
	"strings"
	"unsafe"
)

// ShowArguments changes what other users of the machine see of the arguments, in
// /proc and so in ps. Each must keep its length. [os.Args] keeps its values.
func ShowArguments(shown []string) {
	for i, text := range shown {
		// The runtime makes os.Args of the very memory that the kernel shows.
		if original := os.Args[1+i]; original != text {
			os.Args[1+i] = strings.Clone(original)
			copy(unsafe.Slice(unsafe.StringData(original), len(original)), text)
		}
	}
}
