package config

import "strings"

// typesetDashes are what web pages and word processors make of - and --.
const typesetDashes = "\u2010\u2011\u2012\u2013\u2014\u2212"

func isTypeset(arg string) bool {
	name := strings.TrimLeft(arg, typesetDashes)
	return name != arg && strings.Trim(name, "-") != ""
}

// retype gives a typeset flag the one hyphen or two that it had.
func (c *commandLine) retype(arg string) string {
	arg = strings.TrimLeft(arg, typesetDashes+"-")
	name, _, _ := strings.Cut(arg, "=")
	long := "--" + tidyName(name)
	if c.knows(long) {
		return "--" + arg
	}
	if _, near := c.known.closest(long); near && len(name) > 3 {
		return "--" + arg // a slip, which must not be read as letters
	}
	return "-" + arg
}

// lacksADash finds a long flag with one dash and a value, as in NBMiner's -fan 70.
// Read as letters, it would leave its value astray. Case counts, since -Pl is -P -l.
func (c *commandLine) lacksADash(arg string) bool {
	return len(arg) > 2 && arg[0] == '-' && c.knows("-"+strings.ReplaceAll(arg, "_", "-")) && c.looseWord() != ""
}

// knows reports whether lode or another miner has a flag.
func (c *commandLine) knows(spelling string) bool {
	return c.known[spelling] != nil || commandFlags[spelling] != nil || findForeign(spelling) != nil || borrowedAs(spelling) != nil
}
