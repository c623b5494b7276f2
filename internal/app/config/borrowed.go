package config

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// A borrowedFlag is another miner's way to say what lode has a flag for. It
// works only on the command line: a key or a variable has lode's own name.
type borrowedFlag struct {
	spellings string // separated by spaces
	takes     form
	// means is lode's flag, with "=VALUE" if the value is not the one given; a
	// flag in [foreignFlags]; the name of a piece of an address; or "" for a default.
	means string
}

// borrowedFlags are tried in order, and before lode's own. A spelling that lode
// has too is listed only with values that lode could not mine with.
var borrowedFlags = []borrowedFlag{
	// The algorithm
	{"-k --kernel", digits, "--tune"},
	{"--kernel", words("keccak", "maxcoin", "inkcoin"), "--algo"},
	{"-k --a1", aName, "--algo"},
	{"-k", nothing, "--keepalive"},
	{"--keccak", nothing, "--algo=keccak"},
	{"--coin", aName, "--algo"},

	// Pools
	{"--server --pool-url", anAddress, "--url"},
	{"-P", aURL, "--url"},
	{"-s", aHost, "--url"},
	{"--port -n", aNumber, portPiece},
	{"--ssl", words("1", "on"), "--tls=on"},
	{"--ssl", words("0", "off"), "--tls=off"},
	{"--ssl", nothing, "--tls=on"},
	{"--proto", words("proxy"), dialectPiece + "=ethproxy"},
	{"--proto", words("stratum"), dialectPiece + "=nicehash"},
	{"--ethstratum --eth-stratum --eth-stratum-mode", words("ethproxy"), dialectPiece + "=ethproxy"},
	{"--ethstratum --eth-stratum --eth-stratum-mode", words("ethv1", "nicehash"), dialectPiece + "=nicehash"},
	{"--eth-stratum --eth-stratum-mode", words("stratum"), dialectPiece + "=stratum"},
	{"--wallet --pool-user", aName, "--user"},
	{"--pool-pass", aPassword, "--pass"},
	{"--eth-worker", aName, "--worker"},
	{"-o1 --url1", anAddress, "url1"},
	{"-u1 --user1", aName, "user1"},
	{"-p1 --password1", aPassword, "pass1"},
	{"-o2 --url2", anAddress, "url2"},
	{"-u2 --user2", aName, "user2"},
	{"-p2 --password2", aPassword, "pass2"},
	{"--pool-no-ensub --pool-no-extranonce", nothing, "--no-extranonce=on"},
	{"--no-client-reconnect", nothing, "--no-redirect=on"},
	{"--pool-rpc-to", aNumber, "--response-timeout"},
	{"-R", nothing, "--report-hashrate"},

	// Devices
	{"-U --cuda", nothing, "--backend=cuda"},
	{"-G --opencl", nothing, "--backend=opencl"},
	{"--opencl", words("0"), "--backend=cuda"},
	{"--cuda --opencl", words("1"), ""},
	{"--hardware", words("gpu"), ""},
	{"--devices", words("nvidia"), "--backend=cuda"},
	{"--eth-stagger --prog-stagger", nothing, "--serial-dag=on"},
	{"--gpu-init-mode --dag-gen-limit", words("0"), ""},
	{"--gpu-init-mode --dag-gen-limit", aNumber, "--serial-dag=on"},

	// Heat
	{"--temp-limit", coreRange, "--tstop=${stop} --tstart=${start}"},
	{"--temp-limit", memoryRange, "--tstop-memory=${memory}"},
	{"--temp-limit", bothRanges, "--tstop=${stop} --tstart=${start} --tstop-memory=${memory}"},
	{"--temp-limit --templimit --temp-cutoff --tl", numbers, "--tstop"},
	{"--temp-resume --ts", numbers, "--tstart"},
	{"--templimit-mem --mem-temp-limit -tm", numbers, "--tstop-memory"},

	// Monitoring and logging
	{"--api", anAddress, "--listen"},
	{"--apihost --http-host", anAddress, listenHostPiece},
	{"--api-listen --cm-api-listen --api-bind-telnet", anAddress, "--api-bind"},
	{"--api-port", aNumber, "--api-bind"},
	{"--api-listen", nothing, "--api-bind=4028"},
	{"--cm-api-listen", nothing, "--api-bind=3333"},
	{"--logfile", aName, "--log-file"},
	{"--log-network --pool-debug", nothing, "--protocol-dump=on"},
	{"--log-stratum", aBit, "--protocol-dump"},
	{"--no-colour --disable-colors", nothing, "--no-color=on"},
	{"--color", words("0"), "--no-color=on"},
	{"--color", words("1"), ""},
	{"--report-interval --log-cycle --stats-interval --longstats --gpu-report-interval --display-interval --print-time",
		aNumber, "--log-interval"},
}

// yielding flags give way to any other that sets the same, wherever it stands.
var yielding = []string{"--coin", "--api-listen"}

// falseFriends are letters that mean something else in the miner that a line was
// written for, which shows in its other flags.
var falseFriends = []struct{ letter, beside, refusal string }{
	{"-t", "--server", "-t counts CPU threads here: give GMiner's limit on heat to --tstop, or write --threads"},
	{"-w", "--server", "-w names the worker here, and is not GMiner's watchdog: leave it out, or write --worker"},
	{"-w", "-k -I", "-w names the worker here, and is not sgminer's work size: leave it out, or write --worker"},
}

// A form is what a borrowed flag's value must look like.
type form struct {
	name    string // for messages
	pattern *regexp.Regexp
}

func newForm(name, pattern string) form {
	return form{name, regexp.MustCompile(`(?is)^\s*(?:` + pattern + `)\s*$`)}
}

func words(choices ...string) form {
	return newForm(strings.Join(choices, ", "), strings.Join(choices, "|"))
}

func (f form) matches(value string) bool { return f.pattern.MatchString(value) }

const rigelCore, rigelMemory = `tc\[(?P<start>\d+)-(?P<stop>\d+)\]`, `tm\[\d+-(?P<memory>\d+)\]`

var (
	nothing     = newForm("no value", ``)
	aName       = newForm("a name", `\S.*`)
	aPassword   = newForm("a password", `\S.*`)
	anAddress   = newForm("an address", `\S+`)
	aURL        = newForm("a URL", `[\w+]+://\S+`)
	aHost       = newForm("a host", `\S+:\d+\S*|\S*[a-z]\S*\.\S+|\d+(\.\d+){3}|localhost`)
	aNumber     = newForm("a number", `\d+`)
	numbers     = newForm("numbers", `\d[\d.,]*`)
	digits      = newForm("digits", `\d(,\d)*`)
	coreRange   = newForm("tc[60-70]", rigelCore)
	memoryRange = newForm("tm[90-100]", rigelMemory)
	bothRanges  = newForm("both", rigelCore+rigelMemory)

	aBit          = words("0", "1")
	signedNumbers = newForm("numbers", `-?\d[\d.,-]*`)
)

func (b borrowedFlag) is(spelling string) bool {
	return slices.Contains(strings.Fields(b.spellings), spelling)
}

func findBorrowed(spelling, value string) *borrowedFlag {
	for i, b := range borrowedFlags {
		if b.is(spelling) && b.takes.matches(value) {
			return &borrowedFlags[i]
		}
	}
	return nil
}

// borrowedProtection returns lode's flag for another miner's that guards a card or
// a password, or "".
func borrowedProtection(spelling string) string {
	for _, b := range borrowedFlags {
		if own, _, _ := strings.Cut(b.means, "="); b.is(spelling) && (own == "--tls" || strings.HasPrefix(own, "--tstop")) {
			return own
		}
	}
	return ""
}

// borrowedAs names the forms in which a flag is borrowed, if it is.
func borrowedAs(spelling string) (forms []string) {
	for _, b := range borrowedFlags {
		if b.is(spelling) {
			forms = append(forms, strings.Split(b.takes.name, ", ")...)
		}
	}
	return forms
}

// borrow reads a flag in its own miner's sense, if it has one with this value.
func (c *commandLine) borrow(spelling, value string, attached bool) (taken bool, _ error) {
	if !attached {
		value = c.looseWord()
	}
	b := findBorrowed(spelling, value)
	if b == nil || attached && b.takes == nothing {
		return false, nil
	}
	if !attached && value != "" {
		c.next()
	}
	if b.takes == numbers || b.takes == digits {
		value += c.restOfList()
	}
	for meaning := range strings.FieldsSeq(b.means) {
		name, template, rewritten := strings.Cut(meaning, "=")
		s := setting{name: name, value: value, origin: spelling}
		c.mask(name, value)
		if rewritten {
			s.value = b.takes.pattern.ReplaceAllString(value, template)
		}
		if err := c.addBorrowed(s); err != nil {
			return true, err
		}
	}
	return true, nil
}

func (c *commandLine) addBorrowed(s setting) error {
	switch other := findForeign(s.name); {
	case other != nil:
		return c.ignoreOrRefuse(other, s)
	case !strings.HasPrefix(s.name, "--"):
		c.pieces = append(c.pieces, s)
	case slices.Contains(yielding, s.origin):
		c.settings = slices.Insert(c.settings, 0, s)
	default:
		c.settings = append(c.settings, s)
	}
	return nil
}

func (c *commandLine) checkFalseFriends() error {
	given := func(spelling string) bool { return slices.Contains(c.spelled, spelling) }
	for _, f := range falseFriends {
		values := named(c.settings, f.letter)
		if len(values) > 0 && numbers.matches(values[0].value) && slices.ContainsFunc(strings.Fields(f.beside), given) {
			return errors.New(f.refusal)
		}
	}
	return nil
}
