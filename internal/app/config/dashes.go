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
	if c.known[long] != nil || commandFlags[long] != nil || findForeign(long) != nil || borrowedAs(long) != nil {
		return "--" + arg
	}
	if _, near := c.known.closest(long); near && len(name) > 3 {
		return "--" + arg // a slip, which must not be read as letters
	}
	return "-" + arg
}
