package config

// These are the groups of flags that commands are made of. Beside kong's tags,
// "verbatim" marks text that is never trimmed and may look like a flag, "once" a
// flag that may not be given two values, and "cosmetic" one that any command may ignore.

// File is how a command takes a config file.
type File struct {
	Config string `short:"c" once:"" placeholder:"FILE" help:"Read settings from a JSON file whose keys are these flags."`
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

	CoinbaseAddr string `group:"Nodes" placeholder:"ADDRESS" help:"Pay the blocks found at a node (-o http://HOST:PORT) to this address."`
	CoinbaseSig  string `group:"Nodes" verbatim:"" placeholder:"TEXT" help:"Put this text in each block's coinbase."`
	NoLongpoll   bool   `group:"Nodes" help:"Poll the node, even if it offers long polls."`
	RPCCookie    string `group:"Nodes" placeholder:"FILE" help:"Log in to the node with its .cookie file."`
	BlockDir     string `group:"Nodes" placeholder:"FOLDER" help:"Save found blocks here (default blocks)."`
}

// Failover says when to leave a pool, and when to try it again.
type Failover struct {
	Retries         int     `short:"r" default:"-1" placeholder:"N" help:"Exit when every pool has failed N retries in a row (default: never)."`
	RetryPause      Seconds `short:"R" default:"${retryPause}" placeholder:"SECONDS" help:"The longest pause between attempts (default ${default})."`
	Timeout         Seconds `short:"T" aliases:"job-timeout,work-timeout" default:"${jobTimeout}" placeholder:"SECONDS" help:"Leave a pool whose jobs stop for this long (default ${default})."`
	FirstJobTimeout Seconds `default:"${firstJobTimeout}" placeholder:"SECONDS" help:"Leave one that gives no job after the login (default ${default})."`
	ResponseTimeout Seconds `default:"${responseTimeout}" placeholder:"SECONDS" help:"Leave one that answers no login or share (default ${default})."`
	ReturnDelay     Seconds `aliases:"back-to-main-pool-sec,failover-switch-delay" default:"${returnDelay}" placeholder:"SECONDS" help:"Go back to a better pool once it has been up this long (default ${default})."`
}

// Monitoring says where the miner can be watched and controlled.
type Monitoring struct {
	Listen       Address `aliases:"api-bind-http,apiport,http-port" placeholder:"HOST:PORT" help:"Serve the status page, /metrics and the API here (default ${listen}; 0 for nowhere)."`
	AllowHost    List    `placeholder:"NAME" help:"Also answer requests for these host names, besides IP addresses and this machine's own names."`
	APIToken     Secret  `placeholder:"TOKEN" help:"Allow pause, resume and reload over HTTP, with this bearer token."`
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
	Quiet        bool    `short:"q" cosmetic:"" help:"Leave out jobs, shares and rates."`
	Debug        bool    `short:"D" cosmetic:"" help:"Log more detail."`
	ProtocolDump bool    `short:"P" aliases:"protocol" help:"Log every message to and from a pool."`
	NoColor      bool    `aliases:"nocolor" cosmetic:"" help:"Use no colour, even on a terminal."`
	LogFormat    Word    `default:"text" words:"text,json" cosmetic:"" placeholder:"FORMAT" help:"text (the default) or json."`
	LogFile      string  `aliases:"log-path" placeholder:"FILE" help:"Append the log to this file too."`
	LogInterval  Seconds `default:"30s" placeholder:"SECONDS" help:"The time between tables of rates (default ${default})."`

	Terse bool `kong:"-"` // a command may ask for only warnings and errors
}
