package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// version is read by the Makefile, which can also override it.
var version = "0.1.0"

// userAgent is the name that pools are given.
func userAgent() string { return "lode/" + version }

type versionCmd struct{}

func (versionCmd) Run(a *app) error {
	details := []string{runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch setting.Key {
			case "vcs.revision":
				details = append(details, fmt.Sprintf("commit %.12s", setting.Value))
			case "-tags":
				details = append(details, "tags "+setting.Value)
			}
		}
	}
	_, err := fmt.Fprintf(a.Stdout, "lode %s (%s)\n", version, strings.Join(details, ", "))
	return err
}
