package config

import (
	"errors"
	"fmt"
)

// These are the groups of flags that commands are made of. Beside kong's tags,
// "verbatim" marks text that is never trimmed and may look like a flag.

// File is how a command takes a config file.
type File struct {
	Config string `short:"c" placeholder:"FILE" help:"Read settings from a JSON file whose keys are these flags."`
}

// Common is what every command that hashes has.
type Common struct {
	Algo string `short:"a" aliases:"algorithm" placeholder:"NAME" help:"The algorithm: ${algorithms}."`
	File
	TimeLimit Seconds `placeholder:"SECONDS" help:"Stop after this long, with a summary."`
}

// A Pool holds the settings that each pool may have for itself.
type Pool struct {
	URL      []string `short:"o" aliases:"pool" sep:"none" placeholder:"URL" help:"A pool, as in stratum+tcp://HOST:PORT. Repeat it for backups."`
	User     string   `short:"u" aliases:"username" placeholder:"WALLET" help:"The wallet or account."`
	Pass     Secret   `short:"p" aliases:"password" verbatim:"" default:"x" placeholder:"PASSWORD" help:"The password, or the pool's options (default x)."`
	Userpass Secret   `short:"O" verbatim:"" placeholder:"USER:PASSWORD" help:"Both at once."`
	PassFile string   `placeholder:"FILE" help:"Read the password from a file."`
	Worker   string   `short:"w" aliases:"rig-id" placeholder:"NAME" help:"The rig's name, joined to the user with a dot."`

	DiffFactor     Ratio   `short:"f" aliases:"diff" placeholder:"N" help:"Divide the pool's difficulty by this."`
	DiffMultiplier Ratio   `short:"m" placeholder:"N" help:"Multiply the pool's difficulty by this."`
	SuggestDiff    float64 `placeholder:"N" help:"Ask a Stratum v1 pool for this difficulty."`

	TLS            bool        `help:"Use TLS, whatever the URL's scheme says."`
	TLSFingerprint Fingerprint `placeholder:"HEX" help:"Trust only the certificate with this SHA-256."`
	TLSInsecure    bool        `aliases:"no-strict-ssl" help:"Trust any certificate, and so anyone in between."`
	Proxy          Proxy       `short:"x" aliases:"socks5" placeholder:"URL" help:"Connect through socks5://[USER:PASSWORD@]HOST:PORT."`
	NoExtranonce   bool        `help:"Do not subscribe to extranonce changes."`
	NoRedirect     bool        `help:"Ignore a pool's request to connect elsewhere."`
	AnyRedirect    bool        `help:"Follow such a request even outside the pool's domain."`
	WSBinary       bool        `help:"Send binary WebSocket frames."`
	WSNoNewline    bool        `help:"End WebSocket messages without a newline."`
}

// Patience says how long to bear with pools.
type Patience struct {
	Retries         int     `short:"r" default:"-1" placeholder:"N" help:"Exit when every pool has failed N retries in a row (default: never)."`
	RetryPause      Seconds `short:"R" default:"${retryPause}" placeholder:"SECONDS" help:"The longest pause between attempts (default ${default})."`
	Timeout         Seconds `short:"T" aliases:"job-timeout,work-timeout" default:"${jobTimeout}" placeholder:"SECONDS" help:"Leave a pool whose jobs stop for this long (default ${default})."`
	FirstJobTimeout Seconds `default:"${firstJobTimeout}" placeholder:"SECONDS" help:"Leave one that gives no job after the login (default ${default})."`
	ResponseTimeout Seconds `default:"${responseTimeout}" placeholder:"SECONDS" help:"Leave one that answers no login or share (default ${default})."`
	ReturnDelay     Seconds `aliases:"back-to-main-pool-sec,failover-switch-delay" default:"${returnDelay}" placeholder:"SECONDS" help:"Go back to a better pool once it has been up this long (default ${default})."`
}

// Choice says which devices to use.
type Choice struct {
	Backend List   `placeholder:"NAME" help:"auto (the default: the cards, or else the CPU), ${backends}. A list takes several."`
	Devices List   `short:"d" placeholder:"LIST" help:"Only these: numbers, IDs or PCI addresses, as lode devices shows them."`
	Kernel  string `placeholder:"NAME" help:"Use this kernel in place of the fastest."`
}

// Tuning says how hard to drive the devices.
type Tuning struct {
	Intensity   Intensities `short:"i" placeholder:"N" help:"2^N nonces a launch, for all cards or as a list (default: sized by time)."`
	Threads     int         `short:"t" placeholder:"N" help:"CPU threads (default: one for each processor)."`
	CPUDataset  Word        `default:"auto" words:"auto,light,full" placeholder:"HOW" help:"Mine Ethash on the CPU from the cache (light), from the whole dataset (full), or from one and then the other (auto, the default)."`
	CPUAffinity Mask        `placeholder:"MASK" help:"Run only on these processors: 0x3 is the first two (Linux)."`
	CPUPriority int         `default:"2" placeholder:"N" help:"From 0, idle, to 5; the default, 2, changes nothing (Linux)."`
}

// CheckRanges refuses numbers that are too small or too large.
func (t Tuning) CheckRanges() error {
	switch {
	case t.Threads < 0 || t.Threads > maxThreads:
		return fmt.Errorf("--threads %d: use 1 to %d, or 0 for one on each processor", t.Threads, maxThreads)
	case t.CPUPriority < 0 || t.CPUPriority > 5:
		return fmt.Errorf("--cpu-priority %d: use 0 (idle) to 5 (highest); 2 is normal", t.CPUPriority)
	}
	return nil
}

const maxThreads = 4096

// NormalPriority is the CPUPriority that changes nothing.
const NormalPriority = 2

// Safety says what to do about devices in trouble.
type Safety struct {
	Tstop           float64 `aliases:"max-temp,temperature-limit" placeholder:"CELSIUS" help:"Pause a card that gets this hot."`
	Tstart          float64 `aliases:"resume-temp,temperature-start" placeholder:"CELSIUS" help:"Resume it at this (default: 10 below)."`
	OnDeviceFailure Word    `default:"exit" words:"exit,continue" placeholder:"WHAT" help:"When restarts do not cure a device: exit with code 3 (the default), or continue without it."`
}

// CheckTemperatures refuses a pair with which a card could not cool down.
func (s Safety) CheckTemperatures() error {
	if s.Tstart > 0 && s.Tstart >= s.Tstop {
		return errors.New("--tstart needs a --tstop above it, as in --tstop 80 --tstart 70")
	}
	return nil
}

// Monitoring says where the miner can be watched and controlled.
type Monitoring struct {
	Listen       Address `aliases:"api-bind-http,apiport,http-port" placeholder:"HOST:PORT" help:"Serve the status page, /metrics and the API here (default ${listen}; 0 for nowhere)."`
	APIToken     Secret  `placeholder:"TOKEN" help:"Allow pause and resume over HTTP, with this bearer token."`
	APITokenFile string  `placeholder:"FILE" help:"Read the token from a file."`
	APIBind      Address `short:"b" port:"4068" placeholder:"HOST:PORT" help:"Answer ccminer, ethminer and cgminer monitors here (default: nowhere)."`
}

// Coins says where DETI coins go and what they say.
type Coins struct {
	Vault string `default:"${vault}" placeholder:"FILE" help:"Keep coins here (default ${default})."`
	Tag   string `verbatim:"" placeholder:"TEXT" help:"Put this in each coin, unless a pool gives the tag."`
}

// Logging says what is logged, and where.
type Logging struct {
	Quiet        bool    `short:"q" help:"Leave out jobs, shares and rates."`
	Debug        bool    `short:"D" help:"Log more detail."`
	ProtocolDump bool    `short:"P" aliases:"protocol" help:"Log every message to and from a pool."`
	NoColor      bool    `aliases:"nocolor" help:"Use no colour, even on a terminal."`
	LogFormat    Word    `default:"text" words:"text,json" placeholder:"FORMAT" help:"text (the default) or json."`
	LogFile      string  `aliases:"log-path" placeholder:"FILE" help:"Append the log to this file too."`
	LogInterval  Seconds `default:"30s" placeholder:"SECONDS" help:"The time between tables of rates (default ${default})."`

	Terse bool `kong:"-"` // a command may ask for only warnings and errors
}
