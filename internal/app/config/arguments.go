package config

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/lodeminer/lode/internal/app/foreign"
	"github.com/lodeminer/lode/internal/app/tidy"
)

// This file decides which of the arguments after a flag belong to it.

// takeFlag notes a flag that kong has found, with its value and its loose words.
func (c *CommandLine) takeFlag(spelling string) error {
	c.lastFlag = spelling
	flag := c.known[spelling]
	arg, err := c.attached(spelling)
	if err != nil {
		return err
	}
	// A flag that is also a setting stands for a command only if no other command is named.
	if path := foreign.Command(arg); path != nil && (flag == nil || c.command.Parent == nil && !arg.HasValue) {
		c.selectCommand(path)
		return nil
	}
	if next := c.scan.Peek(); !arg.HasValue && next.Type == kong.UntypedToken && c.takesNext(arg, next.String()) {
		arg = c.withValue(spelling)
	}
	if flag != nil && !flag.IsBool() && !arg.HasValue && !foreign.Claims(arg) {
		return fmt.Errorf("%s needs a value, as in %[1]s %s", spelling, flag.PlaceHolder)
	}
	c.mask(arg)
	for range arg.Words {
		c.scan.Pop()
	}
	if flag != nil && isList(flag) {
		arg.Value, arg.Words = foreign.JoinNumbers(arg.Value, arg.Words)
	}
	c.help = c.help || flag != nil && flag.Name == "help"
	c.args = append(c.args, arg)
	return nil
}

// attached returns a flag with the value that is in the same argument, if there is
// one, as in --url=URL or -oURL.
func (c *CommandLine) attached(spelling string) (foreign.Arg, error) {
	flag := c.known[spelling]
	valued := flag != nil && !flag.IsBool() || foreign.TakesValue(spelling)
	switch next := c.scan.Peek().Type; {
	case next == kong.FlagValueToken, next == kong.ShortFlagTailToken && valued:
		return c.withValue(spelling), nil
	case next == kong.ShortFlagTailToken:
		if c.joined++; c.joined > maxJoined {
			return foreign.Arg{}, fmt.Errorf("the command line is over the limit of %d joined letters", maxJoined)
		}
	}
	return foreign.Arg{Flag: spelling, Words: c.looseWords(c.scan.PeekAll())}, nil
}

// withValue returns a flag with kong's next token for its value.
func (c *CommandLine) withValue(spelling string) foreign.Arg {
	value := c.scan.Pop().String()
	return foreign.Arg{Flag: spelling, Value: value, HasValue: true, Words: c.looseWords(c.scan.PeekAll())}
}

// takesNext reports whether the argument after a flag is the flag's value.
func (c *CommandLine) takesNext(arg foreign.Arg, next string) bool {
	switch flag := c.known[arg.Flag]; {
	case flag == nil:
		return foreign.TakesValue(arg.Flag) && !c.isFlag(next)
	case foreign.Claims(arg), flag.Name == "help":
		return false
	case flag.IsBool(): // as in lolMiner's --tls on and --tls 1
		isBit := len(arg.Words) > 0 && (strings.TrimSpace(next) == "0" || strings.TrimSpace(next) == "1")
		return isBit || strings.EqualFold(next, "on") || strings.EqualFold(next, "off")
	default:
		return verbatim(flag) || !c.isFlag(next) && (!isList(flag) || !c.knows(next))
	}
}

// isFlag reports whether what stands in a value's place is the next flag, which may
// have a password attached, alone or in a URL. A word like -g or -wal that is not one
// of lode's flags is a value, since it may be a name. If it was meant as a flag, the
// word after it is refused as a stray one.
func (c *CommandLine) isFlag(arg string) bool {
	spelling, _, attached := strings.Cut(arg, "=")
	hasLogin := strings.Contains(arg, ":") && strings.Contains(arg, "@")
	if letter := c.known[arg[:min(2, len(arg))]]; c.known[spelling] != nil || letter != nil && (verbatim(letter) || hasLogin) {
		return true
	}
	if name, _ := tidy.CutDashes(spelling); strings.HasPrefix(spelling, "--") || attached && name != spelling {
		return c.knows("--"+tidy.Name(name)) || c.knows("-"+name)
	}
	return false
}

// looseWords returns the leading tokens that are no flag, command or operand, and so
// could be nothing but values. See [foreign.Arg].
func (c *CommandLine) looseWords(tokens []kong.Token) (words []string) {
	for _, token := range tokens {
		word := token.String()
		_, typeset := tidy.CutDashes(word)
		isFlag := token.Type != kong.UntypedToken || typeset || strings.HasPrefix(word, "-") && !foreign.IsNumbers(word)
		if isFlag || strings.TrimSpace(word) == "" || c.takesOperands() || child(c.command, word) != nil {
			break
		}
		words = append(words, word)
	}
	return words
}
