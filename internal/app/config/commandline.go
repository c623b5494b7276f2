package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"

	"github.com/lodeminer/lode/internal/app/foreign"
)

// A CommandLine is a process's arguments, parsed.
//
// kong parses them by a grammar that has every flag of every command and of other
// miners, since start scripts put flags before the command and keep their old ones.
// That grammar's mappers only note what was written. They decode no value, because a
// value's meaning depends on the command and the pools, and their errors quote none,
// because a slip in quoting can leave a password anywhere.
type CommandLine struct {
	// Written are the arguments as they were given, and Masked are the same with a star
	// for each byte of their passwords and tokens.
	Written, Masked []string

	parser *kong.Kong
	known  flagSet // of every command

	command  *kong.Node
	operands []string
	args     []foreign.Arg
	help     bool

	tokens   []kong.Token  // one for each argument
	scan     *kong.Scanner // holds the tokens that kong has yet to parse
	lastFlag string
	joined   int // counts the switches that have had more letters after them
}

// ParseCommandLine parses some arguments, and reads no file. [CommandLine.Load] reports any fault in them.
func ParseCommandLine(parser *kong.Kong, args []string) *CommandLine {
	app := parser.Model.Node
	c := &CommandLine{parser: parser, command: app, known: flagsOf(append([]*kong.Node{app}, app.Leaves(false)...)...)}
	for _, arg := range args {
		c.Written = append(c.Written, strings.Clone(arg)) // The process writes the stars over its own arguments.
	}
	c.Masked = slices.Clone(c.Written)
	if err := c.parse(); err != nil {
		c.args = append(c.args, foreign.Arg{Fault: err})
	}
	return c
}

func (c *CommandLine) parse() error {
	if len(c.Written) > maxArguments {
		return fmt.Errorf("the command line is over the limit of %d arguments", maxArguments)
	}
	argv := []string{c.parser.Model.Name}
	for _, arg := range c.Written {
		arg = strings.TrimRight(arg, "\r") // from a script saved with CRLF
		argv, c.tokens = append(argv, arg), append(c.tokens, kong.Token{Value: arg})
	}
	context, err := kong.Trace(c.grammar(), argv)
	if err != nil {
		return err
	}
	if fault, ok := errors.AsType[mapperError](context.Error); ok {
		return fault.error
	}
	if context.Error != nil { // The grammar leaves kong nothing else to refuse.
		return c.unknownFlag()
	}
	return nil
}

// A mapperError is an error that kong has only passed on.
type mapperError struct{ error }

// grammar has a flag for each spelling, and two operands: the program's name, and all
// that follows "--". Each mapper goes on to take the words before the next flag.
func (c *CommandLine) grammar() *kong.Kong {
	tag, target := new(kong.Tag), reflect.ValueOf(new(string)).Elem()
	value := func(name string, take func() error) *kong.Value {
		mapper := func(ctx *kong.DecodeContext, _ reflect.Value) (err error) {
			c.scan = ctx.Scan
			if err = take(); err == nil {
				err = c.takeWords()
			}
			if err != nil {
				return mapperError{err}
			}
			return nil
		}
		return &kong.Value{Name: name, Tag: tag, Target: target, Mapper: kong.MapperFunc(mapper)}
	}
	root := &kong.Node{Positional: []*kong.Positional{
		value("program", func() error { c.scan.Pop(); return nil }),
		value("rest", func() error { return nil }),
	}}
	for _, spelling := range append(slices.Collect(maps.Keys(c.known)), foreign.Spellings()...) {
		flag := &kong.Flag{Value: value(longName(spelling), func() error { return c.takeFlag(spelling) })}
		if len(spelling) == len("-x") {
			flag.Short = rune(spelling[1])
		}
		root.Flags = append(root.Flags, flag)
	}
	return &kong.Kong{Model: &kong.Application{Node: root}}
}

// unknownFlag restates kong's error, which suggests other miners' flags as well as lode's.
func (c *CommandLine) unknownFlag() error {
	flag := c.scan.Pop()
	spelling := flag.String()
	if flag.Type == kong.ShortFlagToken { // kong has taken one byte for the letter.
		letter, _ := utf8.DecodeRuneInString(spelling[1:] + c.scan.Pop().String())
		spelling = "-" + string(letter)
	}
	if right, near := c.known.closest(spelling); near {
		return fmt.Errorf("unknown flag %q: did you mean --%s?", spelling, right)
	}
	return fmt.Errorf("unknown flag %q: lode --help lists the flags", spelling)
}

// takeWords takes commands and operands up to the next flag, and leaves that flag for
// kong in the spelling that the grammar has.
func (c *CommandLine) takeWords() error {
	for c.scan.Peek().Type == kong.PositionalArgumentToken { // after "--"
		if err := c.takeWord(c.scan.Pop().String()); err != nil {
			return err
		}
	}
	for c.scan.Peek().Type == kong.UntypedToken {
		rest := c.tokens[len(c.tokens)-c.scan.Len():]
		arg, err := c.respell(rest[0].String(), rest[1:])
		switch {
		case err != nil:
			return err
		case len(arg) > 1 && arg[0] == '-':
			// With Push, kong would keep a copy of the rest of the line for each flag.
			rest[0].Value = arg
			*c.scan = *kong.ScanFromTokens(rest...)
			return nil
		case strings.TrimSpace(arg) != "": // An unset variable in a script leaves a blank.
			if err := c.takeWord(arg); err != nil {
				return err
			}
		}
		c.scan.Pop()
	}
	return nil
}
