package config

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/lodeminer/lode/internal/app/settings"
)

// commandFlags are the flags that other miners have in place of commands.
// One that is also a setting stands for its command only if no other is named.
var commandFlags = map[string][]string{
	"-V":             {"version"},
	"--version":      {"version"},
	"-n":             {"devices"},
	"--ndevs":        {"devices"},
	"--list-devices": {"devices"},
	"--devices-info": {"devices"},
	"--device-info":  {"devices"},
	"--benchmark":    {"bench"},
	"--dry-run":      {"config", "check"},
}

// selectCommand replaces the command that has been named so far.
func (c *commandLine) selectCommand(path []string) {
	for c.command.Parent != nil {
		c.command = c.command.Parent
	}
	for _, name := range path {
		c.command = child(c.command, name)
	}
}

// word reads an argument that is not a flag: a command, or an operand of one.
func (c *commandLine) word(word string) error {
	next := child(c.command, word)
	switch {
	case next != nil:
		c.command = next
	case len(c.command.Positional) > 0:
		c.operands = append(c.operands, word)
	case c.previous != "":
		return fmt.Errorf("a stray word follows %s: quote a value that holds spaces, and give each value its flag%s",
			c.previous, clashes[c.previous])
	case strings.EqualFold(word, "help"):
		c.help = true
	case strings.ContainsAny(word, ":@"):
		return errors.New("a pool needs its flag, as in lode -a ALGO -o URL -u WALLET")
	case c.command.Leaf():
		return fmt.Errorf("%s takes only flags, not %q: see %[1]s --help", c.command.FullPath(), word)
	default:
		return fmt.Errorf("unknown command %q: use %s", word, settings.OneOf(CommandNames(c.command)))
	}
	return nil
}

// open returns kong's context for the command, with every flag at its default.
func (c *commandLine) open(parser *kong.Kong) (*kong.Context, error) {
	context, err := kong.Trace(parser, strings.Fields(c.command.Path()))
	if err != nil {
		return nil, err
	}
	return context, cmp.Or(context.Error, context.Reset())
}

// setOperands fills the command's positional fields. Each is a string, but for
// the last, which is a list of the rest.
func (c *commandLine) setOperands() error {
	rest := c.operands
	for _, field := range c.command.Positional {
		switch {
		case len(rest) == 0 && field.Required:
			return fmt.Errorf("%s needs a %s: %s", c.command.FullPath(), field.Name, field.Help)
		case len(rest) == 0:
		case field.IsSlice():
			field.Target.Set(reflect.ValueOf(rest))
		default:
			field.Target.SetString(rest[0])
			rest = rest[1:]
		}
	}
	return nil
}

func child(command *kong.Node, name string) *kong.Node {
	i := slices.IndexFunc(command.Children, func(n *kong.Node) bool {
		return strings.EqualFold(n.Name, strings.TrimSpace(name))
	})
	if i < 0 {
		return nil
	}
	return command.Children[i]
}

// CommandNames lists the commands below one.
func CommandNames(command *kong.Node) (names []string) {
	for _, child := range command.Children {
		names = append(names, child.Name)
	}
	return names
}
