package main

import (
	"path/filepath"
	"runtime"
	"strings"
	"unicode"
)

// operandFiles expands wildcards on Windows, whose shells leave that to each program.
func operandFiles(operands []string) []string {
	if runtime.GOOS == "windows" {
		return expandWildcards(operands)
	}
	return operands
}

// expandWildcards returns the files that some names match. It keeps a name that
// matches nothing, so that an error can show the name.
func expandWildcards(names []string) (paths []string) {
	for _, name := range names {
		if matches, _ := filepath.Glob(globOf(name)); len(matches) > 0 {
			paths = append(paths, matches...)
		} else {
			paths = append(paths, name)
		}
	}
	return paths
}

// globOf restates a Windows pattern, in which only * and ? are special and letter
// case does not count. It returns "" for a plain name.
func globOf(name string) string {
	first := strings.IndexAny(name, "*?")
	if first < 0 {
		return ""
	}
	folder, _ := filepath.Split(name[:first])
	var glob strings.Builder
	for i, r := range name {
		switch lower, upper := unicode.ToLower(r), unicode.ToUpper(r); {
		case r == '[':
			glob.WriteString("[[]")
		case lower != upper && i >= len(folder): // Windows itself ignores case in the folders before a wildcard.
			glob.WriteString(string([]rune{'[', lower, upper, ']'}))
		default:
			glob.WriteRune(r)
		}
	}
	return glob.String()
}
