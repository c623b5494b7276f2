// Package config reads lode's settings. Each is a flag, a LODE_* variable and a
// key of the config file; flags beat the environment, which beats the file.
//
// kong holds the grammar, prints the help and runs the commands, but parses
// nothing that a user wrote. The three sources are read here, each into a [layer]
// of settings that remember where they were written, and the layers are laid
// over kong's defaults.
package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/lodeminer/lode/internal/app/settings"
)

// A source is a place where settings are written.
type source int

const (
	fromFile source = iota
	fromVariables
	fromFlags
)

// A layer is what one source says.
type layer struct {
	source   source
	settings []setting
	pools    [][]setting // each pool's own, among them its URL
	ignored  []setting   // other miners', which lode can mine without
}

// An Invocation is a command whose flags have their values.
type Invocation struct {
	*kong.Context
	// Help is whether only the command's help is wanted. No flag is then set.
	Help bool
	// Warnings are about settings that were ignored.
	Warnings []string

	environ []string
	file    string            // the config file's path, if there is one
	origins map[string]string // by flag: where it was set

	pools      [][]setting // those of the last source that names any
	poolSource source
	lists      int // how many sources name pools
	stages     []stage
	targets    []Target
	nodeLogins nodeLogins
}

// Parse picks the command that args name, and sets its flags. Defaults,
// the config file, environ and args each overrule the one before.
func Parse(parser *kong.Kong, args, environ []string) (*Invocation, error) {
	app := parser.Model.Node
	line, err := readCommandLine(app, args)
	if err != nil {
		return nil, err
	}
	context, err := line.open(parser)
	if err != nil || line.help {
		return &Invocation{Context: context, Help: line.help}, err
	}
	if group := line.command; group != app && !group.Leaf() {
		return nil, fmt.Errorf("%s needs a command: %s", group.FullPath(), settings.OneOf(CommandNames(group)))
	}
	if err := line.setOperands(); err != nil {
		return nil, err
	}
	inv := &Invocation{Context: context, Warnings: line.warnings, environ: environ, origins: make(map[string]string)}
	own := flagsOf(context.Selected())
	layers, err := inv.read(line, own)
	if err != nil {
		return nil, err
	}
	var ignored []setting
	for _, l := range layers {
		if err := inv.apply(l, own); err != nil {
			return nil, err
		}
		ignored = append(ignored, l.ignored...)
	}
	return inv, checkAPIAllow(ignored, own)
}

// read returns what each source says, the weakest first.
func (inv *Invocation) read(line *commandLine, own flagSet) ([]layer, error) {
	variables, badVariable := inv.environment(line.known)
	flags, badFlag := inv.commandLine(line, own)
	if err := cmp.Or(badFlag, badVariable); err != nil {
		return nil, err
	}
	paths := named(slices.Concat(variables.settings, flags.settings), "--config")
	if len(paths) == 0 || own["--config"] == nil {
		return []layer{variables, flags}, nil
	}
	inv.file = tidyPath(paths[len(paths)-1].value)
	file, warnings, err := readFile(inv.file, line.known)
	inv.Warnings = append(inv.Warnings, warnings...)
	return []layer{file, variables, flags}, err
}

// commandLine gives settings their main names, which depend on the command. Of
// two values the last counts, as with getopt, unless the flag has the tag "once".
func (inv *Invocation) commandLine(line *commandLine, own flagSet) (layer, error) {
	l := layer{source: fromFlags, ignored: line.ignored}
	for _, s := range line.settings {
		if flag := own[s.name]; flag != nil {
			s.name = "--" + flag.Name
			l.settings = append(l.settings, s)
		} else if err := inv.ignore(s, line.known[s.name].Tag.Has("cosmetic")); err != nil {
			return l, err
		}
	}
	if err := inv.joinPieces(&l, line.pieces, own); err != nil {
		return l, err
	}
	for _, flag := range inv.Selected().Flags {
		if !flag.Tag.Has("once") {
			continue
		}
		if err := checkOnce(named(l.settings, "--"+flag.Name)); err != nil {
			return l, err
		}
	}
	return l, nil
}

// ignore warns of a flag that belongs to another command. A command with the tag
// "strict" would seem to have obeyed it, and so refuses all but a cosmetic one.
func (inv *Invocation) ignore(s setting, cosmetic bool) error {
	command := inv.Selected()
	if command.Tag.Has("strict") && !cosmetic {
		return fmt.Errorf("%s takes no %s: %s", command.FullPath(), s.origin, command.Tag.Get("strict"))
	}
	inv.Warnings = append(inv.Warnings, fmt.Sprintf("ignoring %s: %s has no use for it", s.origin, command.FullPath()))
	return nil
}

// apply lays one source over those before it.
func (inv *Invocation) apply(l layer, own flagSet) (err error) {
	l.settings = slices.DeleteFunc(l.settings, func(s setting) bool { return own[s.name] == nil })
	if own["--url"] == nil {
		l.pools = nil
	}
	if err := inv.checkSlips(l); err != nil {
		return err
	}
	if l.settings, err = expand(l.settings); err != nil {
		return err
	}
	if own["--url"] != nil {
		if l.settings, err = inv.takePools(l); err != nil {
			return err
		}
		defer inv.noteStage(own)
	}
	for _, s := range l.settings {
		own[s.name].Target.SetZero() // a list is replaced, not added to
	}
	for _, s := range l.settings {
		if err := own.set(s); err != nil {
			return err
		}
		inv.origins[own[s.name].Name] = s.origin
	}
	return nil
}

// expand replaces the settings that stand for others, so that -p can overrule
// half of a "userpass", or a "pass-file".
func expand(settings []setting) (expanded []setting, _ error) {
	for _, s := range settings {
		switch s.name {
		case "--userpass":
			user, pass, ok := strings.Cut(s.value, ":")
			if !ok {
				return nil, fmt.Errorf("%s wants USER:PASSWORD, with the colon", s.origin)
			}
			expanded = append(expanded, setting{"--user", user, s.origin}, setting{"--pass", pass, s.origin})
		case "--pass-file", "--api-token-file":
			secret, err := readSecret(s)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.origin, err)
			}
			expanded = append(expanded, setting{strings.TrimSuffix(s.name, "-file"), secret, s.origin})
		default:
			expanded = append(expanded, s)
		}
	}
	return expanded, nil
}

// readSecret returns the one line of a file that is not blank.
func readSecret(path setting) (string, error) {
	text, err := readText(tidyPath(path.value))
	if err != nil {
		return "", err
	}
	lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\r' || r == '\n' })
	if len(lines) > 1 {
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	}
	if len(lines) != 1 {
		return "", fmt.Errorf("%s must hold the secret alone, on one line", path.value)
	}
	if path.name == "--pass-file" && lines[0] != strings.TrimSpace(lines[0]) { // as cmd's echo leaves it
		return "", fmt.Errorf("the password in %s starts or ends with a space: remove that, or use LODE_PASS if it belongs there", path.value)
	}
	return lines[0], nil
}

func named(settings []setting, name string) []setting {
	return slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return s.name != name })
}

func without(settings []setting, name string) []setting {
	return slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return s.name == name })
}
