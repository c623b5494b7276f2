package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestWildcardsAsWindowsMeansThem(t *testing.T) {
	t.Chdir(t.TempDir())
	files := fstest.MapFS{"a.txt": {}, "B.TXT": {}, "c.log": {}, "[old]/a.txt": {}, "rig1/v.txt": {}, "Rig2/V.txt": {}}
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
	for names, want := range map[string]string{
		"*.txt c.log": "B.TXT a.txt c.log",
		"rig?/v.txt":  "Rig2/V.txt rig1/v.txt",
		"[old]/*":     "[old]/a.txt",
		"[a].txt":     "[a].txt",
		"none*.txt":   "none*.txt",
	} {
		if got := filepath.ToSlash(strings.Join(expandWildcards(strings.Fields(names)), " ")); got != want {
			t.Errorf("%s gives %s, want %s", names, got, want)
		}
	}
}
