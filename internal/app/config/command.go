package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/lodeminer/lode/internal/app/foreign"
	"github.com/lodeminer/lode/internal/app/settings"
)

// selectCommand replaces the command that has been named so far.
func (c *CommandLine) selectCommand(path []string) {
	c.command, c.operands = c.parser.Model.Node, nil
	for _, name := range path {
		c.command = child(c.command, name)
	}
}

func (c *CommandLine) takesOperands() bool { return len(c.command.Positional) > 0 }

// takeWord notes an argument that is not a flag: a command, or a command's operand.
func (c *CommandLine) takeWord(word string) error {
	next := child(c.command, word)
	switch {
	case next != nil:
		c.command = next
	case c.takesOperands():
		c.operands = append(c.operands, word)
	case c.lastFlag != "":
		return foreign.StrayWord(c.lastFlag)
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

// checkCommand refuses a command that is not whole.
func (c *CommandLine) checkCommand() error {
	if group := c.command; group.Parent != nil && !group.Leaf() {
		return fmt.Errorf("%s needs a command: %s", group.FullPath(), settings.OneOf(CommandNames(group)))
	}
	for i, operand := range c.command.Positional {
		if operand.Required && i >= len(c.operands) {
			return fmt.Errorf("%s needs a %s: %s", c.command.FullPath(), operand.Name, operand.Help)
		}
	}
	return nil
}

// open returns kong's context for the command, with its operands set and every flag at its default.
func (c *CommandLine) open() (*kong.Context, error) {
	context, err := kong.Trace(c.parser, slices.Concat(strings.Fields(c.command.Path()), []string{"--"}, c.operands))
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(context.Error, context.Reset()); err != nil {
		return nil, err
	}
	_, err = context.Apply()
	return context, err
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

// CommandNames lists a command's subcommands.
func CommandNames(command *kong.Node) (names []string) {
	for _, child := range command.Children {
		names = append(names, child.Name)
	}
	return names
}
