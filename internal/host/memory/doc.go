// Package memory gets the large blocks that memory-hard algorithms read at
// random, and says how many more bytes the machine can bear.
package memory
