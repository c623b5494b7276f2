package config

import (
	"fmt"
	"slices"
	"strings"
)

// A foreignFlag is one that another miner has and lode lacks.
type foreignFlag struct {
	spellings string // separated by spaces
	advice    string // lode's equivalent, or why there is none
	valued    bool   // it takes a value, which must be skipped with it
	harmless  bool   // lode warns and mines on
}

// ignored describes the flags of ccminer and cpuminer, whose scripts and config
// files must go on working. Those that end in "=" take a value.
func ignored(spellings, advice string) foreignFlag {
	return foreignFlag{
		spellings: strings.ReplaceAll(spellings, "=", ""),
		advice:    advice,
		valued:    strings.HasSuffix(spellings, "="),
		harmless:  true,
	}
}

// refused describes the flags of other miners, which the operator must change.
func refused(spellings, advice string) foreignFlag {
	return foreignFlag{spellings: spellings, advice: advice}
}

const (
	noClocks       = "lode never changes clocks, power limits or fans; set them with the driver's tools"
	noSolo         = "lode mines at pools, and speaks Stratum unless the URL says otherwise"
	noTuning       = "lode sizes its own launches; -i overrides that"
	noProfit       = "lode mines one algorithm at the first pool that works, whatever the network's difficulty"
	noControl      = "--api-bind is read-only and open to whoever can reach its address; --api-token enables control over HTTP"
	noSyslog       = "lode logs to standard output, which systemd keeps, and to --log-file"
	noLogStyle     = "lode has one log layout; see --log-interval, --log-format, -q and -D"
	otherAlgorithm = "it belongs to an algorithm that lode does not mine"
)

var foreignFlags = []foreignFlag{
	// ccminer, cpuminer-multi and cpuminer-opt
	ignored("--gpu-clock= --mem-clock= --pstate= --plimit= --led=", noClocks),
	ignored("--keep-clocks", noClocks),
	ignored("--tlimit=", noClocks+", or pause a hot card with --tstop"),
	ignored("--no-gbt --no-getwork --no-longpoll --no-stratum", noSolo),
	ignored("--coinbase-addr= --coinbase-sig=", noSolo),
	ignored("-s= --scantime= --pool-scantime=", "lode takes up each job as it arrives"),
	ignored("-l= --launch-config= -L= --lookup-gap= --interactive= --texture-cache= --bfactor= --cuda-schedule=", noTuning),
	ignored("--no-autotune", noTuning),
	ignored("--max-diff= --max-rate= --resume-diff= --resume-rate= --pool-max-diff= --pool-max-rate=", noProfit),
	ignored("--pool-algo= --pool-time-limit= --pool-shares-limit=", noProfit),
	ignored("--pool-name= --pool-disabled=", `name and disable pools in the "pools" of a config file`),
	ignored("--shares-limit=", "end a run with --time-limit"),
	ignored("--api-remote --api-mcast", noControl),
	ignored("--api-allow= --api-groups= --api-mcast-addr= --api-mcast-code= --api-mcast-port= --api-mcast-des=", noControl),
	ignored("-S --syslog", noSyslog),
	ignored("--syslog-prefix=", noSyslog),
	ignored("-N= --statsavg= --max-log-rate=", noLogStyle),
	ignored("--show-diff --hide-diff --hash-meter --bell --cputest", noLogStyle),
	ignored("--vote= --scratchpad= --nfactor= --param-n= --param-r= --param-key= -K= --key= --data-file=", otherAlgorithm),
	ignored("--trust-pool --verify", otherAlgorithm),
	ignored("--submit-stale", "lode sends every share whose job the pool has not ended"),
	ignored("--randomize", "lode never searches the same nonces twice"),
	ignored("--stratum-keepalive --keepalive", "lode notices a dead connection by itself; see -T and --response-timeout"),
	ignored("--cert=", "pin the pool's certificate with --tls-fingerprint, or name a CA file in SSL_CERT_FILE"),
	ignored("-B --background", "lode stays in the foreground, so run it under systemd or with &; to benchmark, use lode bench"),

	// ethminer and Claymore
	refused("-U --cuda", "use --backend cuda"),
	refused("-G --opencl", "use --backend opencl"),
	refused("-X --cuda-opencl --no-cpu", "--backend auto, the default, takes every card and leaves the CPU alone"),
	refused("--cpu", "use --backend cpu"),
	refused("--cuda-devices --cu-devices --opencl-devices --opencl-device --cl-devices --device --devicesbypcie -di",
		"use -d with the numbers or PCI addresses that lode devices shows, as in -d 0,2"),
	refused("--opencl-platform --gpu-platform", "lode uses every OpenCL platform; choose cards with -d"),
	refused("--cuda-block-size --cuda-grid-size --cuda-streams --cuda-parallel-hash --cu-block-size --cu-grid-size "+
		"--cu-streams --cu-parallel-hash --cu-schedule --cl-global-work --cl-local-work", noTuning),
	refused("-M -Z --simulation --simulate", "use lode bench, or lode demo for a local pool"),
	refused("--farm-recheck", "lode polls getwork pools by itself"),
	refused("--farm-retries", "use -r"),
	refused("--retry-delay", "use -R"),
	refused("--failover-timeout --failover-only",
		"lode goes back to the first pool when it is healthy; --return-delay says after how many seconds"),
	refused("--report-hashrate --report-hr", "lode reports its rate to every pool that takes it"),
	refused("--api-port --api-listen --api-network -mport", "use --api-bind HOST:PORT for existing monitors, or --listen for HTTP"),
	refused("--api-password", noControl),
	refused("--hwmon", "lode always reads the sensors of NVIDIA cards"),
	refused("--display-interval --shortstats --longstats --print-time --gpu-report-interval", "use --log-interval"),
	refused("-v --verbosity --verbose", "use -D for more detail, -P for the protocol, or -V for the version"),
	refused("--stdout", noSyslog),
	refused("--dag-load-mode --dag-build-mode --ergodicity --noeval", "lode builds every card's DAG at once, and checks every share on the host"),
	refused("--exit --watchdog --no-watchdog", "use --on-device-failure exit or continue"),
	refused("-epool -pool", "use -o URL"),
	refused("-ewal -wal --wallet", "use -u WALLET"),
	refused("-epsw", "use -p PASSWORD"),

	// sgminer
	refused("-k", "name the algorithm with -a"),
	refused("-I --xintensity --rawintensity", "use -i N for 2^N nonces a launch, or leave it to lode"),
	refused("-g --gpu-threads --worksize --thread-concurrency --shaders", noTuning),
	refused("--gpu-engine --gpu-memclock --gpu-fan --gpu-powertune --gpu-vddc --auto-fan --auto-gpu --temp-target "+
		"--fan --pl --cclock --mclock --lock-cclock --cclk --mclk", noClocks),
	refused("--temp-cutoff --temp-overheat", "use --tstop"),
	refused("--difficulty-multiplier", "use -m"),
	refused("--load-balance --balance --rotate --round-robin --quota", noProfit),
	refused("--text-only --log-show-date", noLogStyle),

	// T-Rex, lolMiner and xmrig
	refused("--coin", "name the algorithm with -a"),
	refused("--port", "put the port in the URL, as in -o HOST:PORT"),
	refused("--apihost --http-host --http-enabled", "use --listen HOST:PORT"),
	refused("--api-bind-telnet", "use --api-bind HOST:PORT"),
	refused("--api-key --http-access-token", "use --api-token"),
	refused("--ethstratum --nicehash", "lode detects the dialect, or takes it from the URL's scheme"),
	refused("--donate-level --donate-over-proxy", "lode takes no fee"),
}

// clashes adds to an error about a letter that other miners use differently.
var clashes = map[string]string{
	"-P": " (-P dumps the protocol here; give ethminer's pool URL to -o or --pool)",
	"-R": " (-R is the pause between retries here; lode reports its rate to pools by itself)",
}

func findForeign(spelling string) *foreignFlag {
	for i, flag := range foreignFlags {
		if slices.Contains(strings.Fields(flag.spellings), spelling) {
			return &foreignFlags[i]
		}
	}
	return nil
}

func (f *foreignFlag) ignoring(origin string) string {
	return fmt.Sprintf("ignoring %s: %s", origin, f.advice)
}
