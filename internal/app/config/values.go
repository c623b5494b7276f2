package config

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"net"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/alecthomas/kong"

	"github.com/lodeminer/lode/stratum"
)

// Decoders returns the options that make kong read plain values as people write
// them: numbers in decimal even after a zero, and never infinite.
func Decoders() []kong.Option {
	return []kong.Option{
		kong.KindMapper(reflect.Int, kong.MapperFunc(decodeNumber)),
		kong.KindMapper(reflect.Uint64, kong.MapperFunc(decodeNumber)),
		kong.KindMapper(reflect.Float64, kong.MapperFunc(decodeNumber)),
		kong.KindMapper(reflect.Bool, switchDecoder{}),
	}
}

type switchDecoder struct{}

func (switchDecoder) IsBool() bool { return true }

// switchStates has the words for on and off.
var switchStates = map[string]bool{"true": true, "on": true, "yes": true, "1": true, "false": false, "off": false, "no": false, "0": false}

func (switchDecoder) Decode(ctx *kong.DecodeContext, target reflect.Value) error {
	text := ctx.Scan.Pop().String()
	state, ok := switchStates[strings.ToLower(text)]
	if !ok {
		return fmt.Errorf("%q is not true or false", text)
	}
	target.SetBool(state)
	return nil
}

func decodeNumber(ctx *kong.DecodeContext, target reflect.Value) error {
	text := ctx.Scan.Pop().String()
	n, ok := number(text)
	switch {
	case target.CanInt() && ok && n == float64(int32(n)):
		target.SetInt(int64(n))
	case target.CanUint() && ok && n >= 0 && n < 1<<53 && n == math.Trunc(n):
		target.SetUint(uint64(n))
	case target.CanUint():
		return fmt.Errorf("%q is not a whole number from 0 up", text)
	case target.CanInt():
		return fmt.Errorf("%q is not a whole number", text)
	case ok && n >= 0:
		target.SetFloat(n)
	default:
		return fmt.Errorf("%q is not a positive number, such as 80 or 0.5", text)
	}
	return nil
}

func number(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && !math.IsInf(n, 0) && !math.IsNaN(n)
}

var leadingZeros = regexp.MustCompile(`(^|/)0+(\d)`)

// decimal keeps package big from reading a number that starts with a zero as octal.
func decimal(text []byte) string { return leadingZeros.ReplaceAllString(string(text), "$1$2") }

// A Secret is text that hides itself when it is printed.
type Secret string

func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return "********"
}

// A Word is one of those in its flag's "words" tag, in any letter case.
type Word string

// Decode implements [kong.MapperValue].
func (w *Word) Decode(ctx *kong.DecodeContext) error {
	text, words := ctx.Scan.Pop().String(), ctx.Value.Tag.Get("words")
	*w = Word(strings.ToLower(text))
	if choices := strings.Split(words, ","); !slices.Contains(choices, string(*w)) {
		return fmt.Errorf("%q is not %s", text, OneOf(choices))
	}
	return nil
}

// A List is lower-case items, written with commas or spaces between them.
type List []string

// UnmarshalText adds to the list.
func (l *List) UnmarshalText(text []byte) error {
	separator := func(r rune) bool { return r == ',' || unicode.IsSpace(r) }
	*l = append(*l, strings.FieldsFunc(strings.ToLower(string(text)), separator)...)
	return nil
}

// Intensities are powers of two, of which 0 leaves the choice to the device.
type Intensities []float64

// UnmarshalText adds to the list.
func (i *Intensities) UnmarshalText(text []byte) error {
	var items List
	_ = items.UnmarshalText(text)
	for _, item := range items {
		n, ok := number(item)
		if item != "auto" && (!ok || n != 0 && (n < 8 || n > 32)) {
			return fmt.Errorf("%q is not an intensity: use 8 to 32, as in 22 or 22,20.5, or 0 for automatic", item)
		}
		*i = append(*i, n)
	}
	return nil
}

// Seconds is a duration, written as a number of seconds or with a unit.
type Seconds struct{ time.Duration }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Seconds) UnmarshalText(text []byte) (err error) {
	written := strings.ToLower(string(text))
	if n, ok := number(written); ok {
		written = strconv.FormatFloat(n, 'f', -1, 64) + "s"
	}
	if s.Duration, err = time.ParseDuration(written); err != nil || s.Duration < 0 {
		return fmt.Errorf("%q is not a time: give seconds, as in 30, or a unit, as in 5m", text)
	}
	return nil
}

// A Ratio is an exact positive number. The zero value stands for 1.
type Ratio struct{ rat *big.Rat }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Ratio) UnmarshalText(text []byte) error {
	rat, ok := new(big.Rat).SetString(decimal(text))
	if !ok || rat.Sign() <= 0 || max(rat.Num().BitLen(), rat.Denom().BitLen()) > 128 {
		return fmt.Errorf("%q is not a factor: use a positive number, such as 2, 0.5 or 1/256", text)
	}
	r.rat = rat
	return nil
}

func (r Ratio) String() string {
	if r.rat == nil {
		return "1"
	}
	return r.rat.RatString()
}

// A Mask is a set of processors, with a bit for each. The zero value is all.
type Mask struct{ Processors []int }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (m *Mask) UnmarshalText(text []byte) error {
	bits, ok := new(big.Int).SetString(decimal(text), 0)
	if !ok {
		return fmt.Errorf("%q is not a mask, such as 0x3 for the first two processors", text)
	}
	m.Processors = nil
	for i := 0; bits.Sign() > 0 && i < bits.BitLen(); i++ { // cpuminer writes all as -1
		if bits.Bit(i) == 1 {
			m.Processors = append(m.Processors, i)
		}
	}
	return nil
}

func (m Mask) String() string {
	var bits big.Int
	for _, i := range m.Processors {
		bits.SetBit(&bits, i, 1)
	}
	return fmt.Sprintf("%#x", &bits)
}

// An Address is where to listen: HOST:PORT, Off, or empty for the default.
type Address string

// Off is the address of a server that is not wanted.
const Off Address = "off"

// Decode takes a bare port to be on loopback, and a bare IP address to be at
// the port in its flag's "port" tag.
func (a *Address) Decode(ctx *kong.DecodeContext) error {
	text := ctx.Scan.Pop().String()
	written := strings.TrimPrefix(strings.ToLower(text), "http://")
	switch written {
	case "":
		*a = ""
		return nil
	case "0", "off", "false":
		*a = Off
		return nil
	}
	if net.ParseIP(written) != nil {
		written = net.JoinHostPort(written, ctx.Value.Tag.Get("port"))
	} else if !strings.Contains(written, ":") {
		written = "127.0.0.1:" + written
	}
	_, port, _ := net.SplitHostPort(written)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("%q is not an address: use HOST:PORT, a port alone for loopback, or 0 for none", text)
	}
	*a = Address(written)
	return nil
}

// A Fingerprint is the SHA-256 of a certificate.
type Fingerprint struct{ sum []byte }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (f *Fingerprint) UnmarshalText(text []byte) (err error) {
	if f.sum = nil; len(text) > 0 {
		f.sum, err = stratum.ParseFingerprint(string(text))
	}
	return err
}

func (f Fingerprint) String() string { return hex.EncodeToString(f.sum) }

// A Proxy is the URL of one, which is printed without its password.
type Proxy struct{ url *url.URL }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Proxy) UnmarshalText(text []byte) (err error) {
	if p.url = nil; len(text) > 0 {
		p.url, err = stratum.ParseProxy(string(text))
	}
	return err
}

func (p Proxy) String() string { return p.url.Redacted() }
