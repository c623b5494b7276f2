// Package config reads lode's settings. Each is a flag, a LODE_* variable and a
// key of the config file; flags beat the environment, which beats the file.
//
// kong holds the grammar, prints the help and runs the commands, but parses
// nothing that a user wrote. The three sources are read here, each into a [layer]
// of settings that remember where they were written, and the layers are laid
// over kong's defaults.
package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const environmentPrefix = "LODE_"

// A layer is what one source says.
type layer struct {
	settings []setting
	pools    [][]setting // each pool's own, among them its URL
}

// An Invocation is a command whose flags have their values.
type Invocation struct {
	*kong.Context
	// Help is whether only the command's help is wanted. No flag is then set.
	Help bool
	// Warnings are about settings that were ignored.
	Warnings []string

	pools   [][]setting
	file    string            // the config file's path, if there is one
	origins map[string]string // by flag: where it was set

	replaced      []replacedList
	targets       []Target
	nodePasswords map[string]string // each with its node's URL
}

// Parse picks the command that args name, and sets its flags. Defaults,
// the config file, environ and args each overrule the one before.
func Parse(parser *kong.Kong, args, environ []string) (*Invocation, error) {
	app := parser.Model.Node
	known := flagsOf(append([]*kong.Node{app}, app.Leaves(false)...)...)
	line, err := readCommandLine(app, known, args)
	if err != nil {
		return nil, err
	}
	context, err := line.open(parser)
	if err != nil || line.help {
		return &Invocation{Context: context, Help: line.help}, err
	}
	if group := line.command; group != app && !group.Leaf() {
		return nil, fmt.Errorf("%s needs a command: %s", group.FullPath(), OneOf(CommandNames(group)))
	}
	if err := line.setOperands(); err != nil {
		return nil, err
	}
	inv := &Invocation{Context: context, Warnings: line.warnings, origins: make(map[string]string), nodePasswords: make(map[string]string)}
	own := flagsOf(context.Selected())
	layers := []layer{inv.environment(environ, known), inv.commandLine(line.settings, own)}
	if paths := named(append(layers[0].settings, layers[1].settings...), "--config"); len(paths) > 0 && own["--config"] != nil {
		last := paths[len(paths)-1]
		inv.file = strings.TrimSpace(last.value)
		fromFile, warnings, err := readFile(inv.file, known)
		if err != nil {
			return nil, err
		}
		layers = slices.Insert(layers, 0, fromFile)
		inv.Warnings = append(inv.Warnings, warnings...)
	}
	if err := inv.joinPieces(layers, line.pieces, own); err != nil {
		return nil, err
	}
	inv.warnOfSlips(layers)
	for _, l := range layers {
		if err := inv.apply(l, own); err != nil {
			return nil, err
		}
	}
	return inv, nil
}

// commandLine gives settings their main names, which depend on the command.
func (inv *Invocation) commandLine(settings []setting, own flagSet) (l layer) {
	for _, s := range settings {
		flag := own[s.name]
		if flag == nil {
			inv.ignore(s)
			continue
		}
		s.name = "--" + flag.Name
		l.settings = append(l.settings, s)
	}
	return l
}

// ignore warns of a flag that belongs to another command.
func (inv *Invocation) ignore(s setting) {
	inv.Warnings = append(inv.Warnings, fmt.Sprintf("ignoring %s: %s has no use for it", s.origin, inv.Selected().FullPath()))
}

func (inv *Invocation) environment(environ []string, known flagSet) (l layer) {
	for _, entry := range environ {
		variable, value, _ := strings.Cut(strings.TrimRight(entry, "\r\n"), "=")
		name, ours := strings.CutPrefix(variable, environmentPrefix)
		if !ours || value == "" {
			continue
		}
		spelling := "--" + tidyName(name)
		flag := known[spelling]
		if flag == nil {
			// Only a slip is worth a word: Kubernetes, for one, makes up LODE_SERVICE_HOST.
			if right, near := known.closest(spelling); near {
				inv.Warnings = append(inv.Warnings, fmt.Sprintf("ignoring %s: did you mean %s?", variable, variableOf(right)))
			}
			continue
		}
		values := []string{value}
		if flag.Name == "url" {
			values = splitURLs(value)
		}
		for _, value := range values {
			l.settings = append(l.settings, setting{"--" + flag.Name, value, variable})
		}
	}
	return l
}

func variableOf(name string) string {
	return environmentPrefix + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// splitURLs cuts a list at spaces, and at commas that cannot be part of a
// password or a query.
func splitURLs(list string) (urls []string) {
	for field := range strings.FieldsSeq(list) {
		if strings.ContainsAny(field, "@?") {
			urls = append(urls, strings.TrimSuffix(field, ","))
		} else {
			urls = slices.AppendSeq(urls, strings.FieldsFuncSeq(field, func(r rune) bool { return r == ',' }))
		}
	}
	return urls
}

// apply lays one source over those before it.
func (inv *Invocation) apply(l layer, own flagSet) error {
	l.settings = slices.DeleteFunc(l.settings, func(s setting) bool { return own[s.name] == nil })
	settings, err := inv.expand(l.settings)
	if err != nil {
		return err
	}
	if own["--url"] != nil {
		if settings, err = inv.takePools(settings, l.pools, own); err != nil {
			return err
		}
	}
	for _, s := range settings {
		own[s.name].Target.SetZero() // a list is replaced, not added to
	}
	for _, s := range settings {
		if err := own.set(s); err != nil {
			return err
		}
		inv.origins[own[s.name].Name] = s.origin
	}
	return nil
}

// expand replaces the settings that stand for others, so that -p can overrule
// half of a "userpass", or a "pass-file".
func (inv *Invocation) expand(settings []setting) (expanded []setting, _ error) {
	for _, s := range settings {
		switch s.name {
		case "--userpass":
			user, pass, ok := strings.Cut(s.value, ":")
			if !ok {
				return nil, fmt.Errorf("%s wants USER:PASSWORD, with the colon", s.origin)
			}
			expanded = append(expanded, setting{"--user", user, s.origin}, setting{"--pass", pass, s.origin})
		case "--pass-file", "--api-token-file":
			secret, err := inv.readSecret(s)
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
func (inv *Invocation) readSecret(path setting) (string, error) {
	text, err := readText(strings.TrimSpace(path.value))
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
		inv.Warnings = append(inv.Warnings, "the password in "+path.value+" starts or ends with a space, which is sent as part of it")
	}
	return lines[0], nil
}

func named(settings []setting, name string) []setting {
	return slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return s.name != name })
}

func without(settings []setting, name string) []setting {
	return slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return s.name == name })
}
