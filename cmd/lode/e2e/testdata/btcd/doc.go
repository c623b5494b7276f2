// Package btcd has no code. Its module pins the version of the node that the
// interop tests build.
package btcd
