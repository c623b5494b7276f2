package gpu

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lodeminer/lode/kernels"
)

//go:embed include
var headers embed.FS

// Source returns a kernel as one text, with its macros defined and its headers
// in place. The same text becomes PTX ahead of time, and OpenCL at run time.
func Source(kernel kernels.GPUKernel) (string, error) {
	macros := map[string]int64{
		"THREADS":      int64(kernel.Threads),
		"BLOCKS":       int64(kernel.Blocks),
		"CHUNK":        int64(kernel.Chunk),
		"SHARED_BYTES": int64(kernel.SharedBytes),
	}
	maps.Copy(macros, kernel.Defines)

	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(macros)) {
		fmt.Fprintf(&text, "#define %s %d\n", name, macros[name])
	}
	err := expand(&text, kernel.Files, kernel.Source)
	return text.String(), err
}

// expand copies a file and what it includes: "name" from beside it, and <name>
// from the common headers. A compiler's messages still name the right lines.
func expand(text *strings.Builder, files fs.FS, name string) error {
	source, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}
	fmt.Fprintf(text, "#line 1 %q\n", path.Base(name))
	for i, line := range strings.Split(string(source), "\n") {
		header, included := strings.CutPrefix(strings.TrimSpace(line), "#include ")
		switch {
		case !included:
			text.WriteString(line + "\n")
			continue
		case strings.HasPrefix(header, "<"):
			err = expand(text, headers, path.Join("include", strings.Trim(header, "<>")))
		default:
			err = expand(text, files, path.Join(path.Dir(name), strings.Trim(header, `"`)))
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(text, "#line %d %q\n", i+2, path.Base(name))
	}
	return nil
}

// PTXPath returns where a kernel's PTX is among its files.
func PTXPath(kernel kernels.GPUKernel) string {
	return path.Join(path.Dir(kernel.Source), kernel.Name+".ptx")
}
