package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// A commandLine is the only reader of the arguments. It follows getopt, as the
// start scripts of the cpuminer family need and kong's parser does not: flags
// may come before the command, be in any letter case, and belong to another
// command or miner. Unlike kong, it never repeats a value in an error, since a
// slip in quoting can leave a password anywhere.
type commandLine struct {
	known    flagSet // of every command
	rest     []string
	masked   []string // all the arguments, without the secrets that have been read
	previous string   // the last flag, as it was spelled
	spelled  []string // every flag

	command  *kong.Node
	operands []string
	settings []setting // named as they were spelled
	pieces   []setting // of URLs and addresses; see [joinPieces]
	ignored  []setting // other miners' flags
	help     bool
	warnings []string
}

// readCommandLine returns what it has read even after an error.
func readCommandLine(app *kong.Node, args []string) (*commandLine, error) {
	c := &commandLine{known: flagsOf(append([]*kong.Node{app}, app.Leaves(false)...)...), command: app, masked: slices.Clone(args)}
	if len(args) > maxArguments {
		return c, fmt.Errorf("the command line is over the limit of %d arguments", maxArguments)
	}
	for _, arg := range args {
		c.rest = append(c.rest, strings.TrimRight(arg, "\r")) // a script saved with CRLF
	}
	for len(c.rest) > 0 {
		if err := c.read(c.next()); err != nil {
			return c, err
		}
	}
	return c, c.checkFalseFriends()
}

func (c *commandLine) next() (arg string) {
	arg, c.rest = c.rest[0], c.rest[1:]
	return arg
}

func (c *commandLine) read(arg string) error {
	switch {
	case strings.TrimSpace(arg) == "":
		return nil // an unset variable in a script
	case arg == "--":
		for len(c.rest) > 0 {
			if err := c.word(c.next()); err != nil {
				return err
			}
		}
		return nil
	case strings.HasPrefix(arg, "--"):
		name, value, attached := strings.Cut(arg[2:], "=")
		return c.flag("--"+tidyName(name), value, attached)
	case findForeign(arg) != nil, findBorrowed(arg, c.looseWord()) != nil:
		return c.flag(arg, "", false)
	case c.lacksADash(arg):
		return c.read("-" + arg)
	case len(arg) > 1 && arg[0] == '-':
		return c.letters(arg[1:])
	case isTypeset(arg) && len(c.command.Positional) == 0:
		return c.read(c.retype(arg))
	}
	return c.word(arg)
}

// looseWord returns the next argument if it could be nothing but the value of
// the flag before it, and otherwise "". Other miners' forms take only such
// words, so they change the meaning of no line that is valid without them.
func (c *commandLine) looseWord() string {
	if len(c.rest) == 0 || len(c.command.Positional) > 0 {
		return ""
	}
	word := c.rest[0]
	isFlag := strings.HasPrefix(word, "-") && !signedNumbers.matches(word) || isTypeset(word)
	if strings.TrimSpace(word) == "" || isFlag || child(c.command, word) != nil {
		return ""
	}
	return word
}

// restOfList returns the numbers that follow a value, each after a comma.
// GMiner parts its lists with spaces.
func (c *commandLine) restOfList() (rest string) {
	for signedNumbers.matches(c.looseWord()) {
		rest += "," + c.next()
	}
	return rest
}

// letters reads a run of short flags, of which the last may hold its value.
func (c *commandLine) letters(run string) error {
	for i, letter := range run {
		spelling := "-" + string(letter)
		if c.takesValue(spelling) {
			value := run[i+1:]
			return c.flag(spelling, value, value != "")
		}
		if err := c.flag(spelling, "", false); err != nil {
			return err
		}
	}
	return nil
}

func (c *commandLine) takesValue(spelling string) bool {
	if flag := c.known[spelling]; flag != nil {
		return !flag.IsBool()
	}
	other := findForeign(spelling)
	return other != nil && other.valued
}

func (c *commandLine) flag(spelling, value string, attached bool) error {
	c.previous, c.spelled = spelling, append(c.spelled, spelling)
	if taken, err := c.borrow(spelling, value, attached); taken {
		return err
	}
	flag, path := c.known[spelling], commandFlags[spelling]
	switch {
	case path != nil && (flag == nil || c.command.Parent == nil && !attached):
		c.selectCommand(path)
		return nil
	case flag == nil:
		return c.foreignFlag(spelling, value, attached)
	case flag.Name == "help":
		c.help = true
		return nil
	case attached:
	case flag.IsBool() && len(c.rest) > 0 && isOnOrOff(c.rest[0]), flag.IsBool() && aBit.matches(c.looseWord()):
		value = c.next() // as in lolMiner's --tls on and --tls 1
	case flag.IsBool():
		value = "true"
	case len(c.rest) == 0 || !verbatim(flag) && c.isFlag(c.rest[0]) || isList(flag) && c.knows(c.rest[0]):
		return fmt.Errorf("%s needs a value, as in %s %s%s", spelling, spelling, flag.PlaceHolder, clashes[spelling])
	default:
		value = c.next()
	}
	c.mask(spelling, value)
	if isList(flag) {
		value += c.restOfList()
	}
	c.settings = append(c.settings, setting{name: spelling, value: value, origin: spelling})
	return nil
}

func isOnOrOff(arg string) bool { return strings.EqualFold(arg, "on") || strings.EqualFold(arg, "off") }

// isFlag reports whether what stands in a value's place is the next flag, which
// may have a password attached, alone or in a URL. A word like -g or -wal that is not
// lode's own flag is a value, since it may be a name. If it was meant as a flag, the
// word after it is refused as a stray one.
func (c *commandLine) isFlag(arg string) bool {
	spelling, _, attached := strings.Cut(arg, "=")
	hasLogin := strings.Contains(arg, ":") && strings.Contains(arg, "@")
	if letter := c.known[arg[:min(2, len(arg))]]; c.known[spelling] != nil || letter != nil && (verbatim(letter) || hasLogin) {
		return true
	}
	name := strings.TrimLeft(spelling, "-"+typesetDashes)
	if strings.HasPrefix(spelling, "--") || attached && name != spelling {
		return c.knows("--"+tidyName(name)) || c.knows("-"+name)
	}
	return false
}

// warn says a thing once, however often its flag is given.
func (c *commandLine) warn(warning string) {
	if !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}
