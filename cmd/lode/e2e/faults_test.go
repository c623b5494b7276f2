//go:build interop && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/testenv/harness"
)

// How soon lode promises to be mining again.
const (
	afterVisibleFault = 5 * time.Second
	afterSilentFault  = 15 * time.Second
	afterUnpaidFault  = 30 * time.Second
	afterPrimaryBack  = 45 * time.Second
)

// soakJobTimeout replaces the defaults for the first job and the later ones,
// which are long enough for one fault to run into the next.
const soakJobTimeout = 5 * time.Second

// A fault is something that a pool, or the miner's surroundings, do wrong.
type fault struct {
	name  string
	limit time.Duration
	// inject does it to the connection that is being mined. The clock starts when it returns.
	inject injector
	// onPrimary says that mining at the backup is no recovery.
	onPrimary bool
	// lasting says that inject keeps the fault up until the miner reports it. The
	// miner must have no problem before, and none after.
	lasting bool
	// harmless says that the miner must keep its connection, with no problem after.
	harmless bool
	// unpaid says that the pool stops paying, which lode holds against it for a minute.
	unpaid bool
}

var faults = []fault{
	{name: "connection closed", limit: afterVisibleFault, inject: func(_ *soakRig, c *relayConn, _ *rand.Rand) { c.miner.Close() }},
	{name: "connection reset", limit: afterVisibleFault, inject: reset},
	{name: "short outage", limit: afterVisibleFault, inject: outage},
	{name: "primary down, then back", limit: afterPrimaryBack, inject: primaryOutage, onPrimary: true, lasting: true},
	{name: "long outage", limit: afterVisibleFault, inject: longOutage, lasting: true},
	{name: "client.reconnect", limit: afterVisibleFault, inject: redirect},

	{name: "silence", limit: afterSilentFault, inject: breakConn(silent)},
	{name: "pool stops reading", limit: afterSilentFault, inject: breakConn(notReading)},
	{name: "shares unanswered", limit: afterSilentFault, inject: breakConn(ignoringShares)},
	{name: "jobs stop", limit: soakJobTimeout + afterVisibleFault, inject: breakConn(jobless)},
	{name: "handshake unanswered", limit: afterSilentFault, inject: breakNext(silent)},
	{name: "no first job", limit: soakJobTimeout + afterVisibleFault, inject: breakNext(jobless)},
	{name: "login refused", limit: afterSilentFault, inject: breakNext(refusingLogin)},
	{name: "lines in pieces", limit: afterVisibleFault, inject: breakConn(trickling)},

	{name: "every share rejected, until a new login", limit: afterVisibleFault, inject: rejectAll, lasting: true, unpaid: true},
	{name: "every share stale at the primary, then back", limit: afterPrimaryBack, inject: allStale, onPrimary: true, lasting: true, unpaid: true},
	{name: "burst of stale shares", limit: afterVisibleFault, inject: staleBurst, harmless: true},
	{name: "difficulty raised at once", limit: afterVisibleFault, inject: raiseDifficulty, harmless: true},
	{name: "difficulty out of reach", limit: afterVisibleFault, inject: overcharge, lasting: true},

	{name: "SIGSTOP, then SIGCONT", limit: afterVisibleFault, inject: freeze, harmless: true},
	{name: "SIGHUP", limit: afterVisibleFault, inject: hangUpSignal, harmless: true},
	{name: "idle HTTP clients", limit: afterVisibleFault, inject: idleClients, harmless: true},
	{name: "standard output blocked", limit: afterVisibleFault, inject: blockOutput, harmless: true},

	{name: "job sent again", limit: afterVisibleFault, inject: resend},
	{name: "garbage", limit: afterVisibleFault, inject: say("\x00\xff\x1b[2J\x07", "HTTP/1.1 400 Bad Request", "{id:1}", "[]", "null", "")},
	{name: "cut-off JSON", limit: afterVisibleFault, inject: say(`{"id":null,"method":"mining.notify","params":["1","00`, `{"id":`)},
	{name: "stray messages", limit: afterVisibleFault, inject: say(
		`{"id":999999999,"result":true,"error":null}`, `{"id":null,"result":[],"error":true}`,
		`{"id":null,"method":"mining.unheard_of","params":[]}`, `{"id":7,"method":"client.get_version","params":[]}`)},
	{name: "control characters", limit: afterVisibleFault, inject: say(notice("client.show_message", `"\u001b[2J\u0007\r\u009b"`))},
	{name: "bad difficulty", limit: afterVisibleFault, inject: say(notices("mining.set_difficulty", "0", "-1", "1e400", `"hard"`, "null", "")...)},
	{name: "absurd extranonce", limit: afterVisibleFault, inject: say(notices("mining.set_extranonce", `"00",-1`, `"00",2000000000`, `"abc",4`, `4,"00"`)...)},
	{name: "wrong types", limit: afterVisibleFault, inject: badJob(notifyBranches, `"none"`, "7", "[7]", "{}")},
	{name: "short hex", limit: afterVisibleFault, inject: badJob(notifyPrevious, `"00ff"`, `""`, "null")},
	{name: "odd hex", limit: afterVisibleFault, inject: badJob(notifyCoinbase, `"abc"`, `"not hex!"`)},
	{name: "10,000 branches", limit: afterVisibleFault, inject: badJob(notifyBranches, "["+strings.Repeat(branch+",", 9999)+branch+"]")},
	{name: "30,000 nested arrays", limit: afterVisibleFault, inject: badJob(notifyBranches, strings.Repeat("[", 30_000)+strings.Repeat("]", 30_000))},
	{name: "64 MiB with no newline", limit: afterVisibleFault, inject: flood},
}

var branch = `"` + strings.Repeat("5a", 32) + `"`

type injector = func(*soakRig, *relayConn, *rand.Rand)

func reset(_ *soakRig, c *relayConn, _ *rand.Rand) {
	_ = c.miner.(*net.TCPConn).SetLinger(0) // if it fails, the connection has gone already
	c.miner.Close()
}

func outage(r *soakRig, _ *relayConn, random *rand.Rand) {
	r.close(r.primary)
	r.close(r.backup)
	time.Sleep(time.Duration(random.Int64N(int64(3 * time.Second))))
	r.open(r.primary)
	r.open(r.backup)
}

func primaryOutage(r *soakRig, _ *relayConn, _ *rand.Rand) {
	r.close(r.primary)
	if took := r.awaitMining(r.backup); took > afterSilentFault {
		r.t.Errorf("the backup took over after %v, want under %v", took, afterSilentFault)
	}
	r.awaitProblem(status.RigDegraded, status.PoolBackupInUse)
	r.open(r.primary)
}

func longOutage(r *soakRig, _ *relayConn, _ *rand.Rand) {
	r.close(r.primary)
	r.close(r.backup)
	r.awaitProblem(status.RigNotEarning, status.PoolDown)
	r.open(r.primary)
	r.open(r.backup)
}

// rejectAll also rejects the shares of the next login, until the miner has been
// seen to report it: otherwise the problem would be over within milliseconds.
func rejectAll(r *soakRig, c *relayConn, _ *rand.Rand) {
	r.locked(func() { c.mode, r.primary.mode = rejecting, rejecting })
	r.awaitProblem(status.RigNotEarning, status.PoolNotPaying)
	r.heal(r.primary, c)
}

func allStale(r *soakRig, c *relayConn, _ *rand.Rand) {
	began := time.Now()
	r.locked(func() { c.mode, r.primary.mode = callingStale, callingStale })
	r.awaitProblem(status.RigNotEarning, status.PoolNotPaying)
	r.awaitMining(r.backup)
	r.t.Logf("the backup took over from a pool that does not pay after %.1f s", time.Since(began).Seconds())
	if time.Since(began) > afterUnpaidFault {
		r.t.Errorf("want under %v", afterUnpaidFault)
	}
	r.awaitProblem(status.RigDegraded, status.PoolBackupInUse)
	r.heal(r.primary, c)
}

// heal makes a port's connections healthy, present and future, but for one.
func (r *relay) heal(p *relayPort, except *relayConn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p.mode = healthy
	for c := range r.conns {
		if c.port == p && c != except {
			c.mode = healthy
		}
	}
}

func staleBurst(r *soakRig, c *relayConn, _ *rand.Rand) {
	r.locked(func() { c.mode = callingStale })
	time.Sleep(time.Second)
	r.locked(func() { c.mode = healthy })
}

// raiseDifficulty does as Miningcore does, which enforces a new difficulty on
// the job before it. The pool is the judge of the shares.
func raiseDifficulty(r *soakRig, c *relayConn, _ *rand.Rand) {
	const maxRejects = 3
	before := r.server.Stats().Total.LowDifficulty
	r.locked(func() { c.mode = raising })
	r.awaitMining(nil)
	r.awaitMining(nil) // that of the job after
	rejects := r.server.Stats().Total.LowDifficulty - before
	if r.excusedLow += rejects; rejects > maxRejects {
		r.t.Errorf("a raised difficulty cost %d rejects, want at most %d", rejects, maxRejects)
	}
}

func overcharge(r *soakRig, c *relayConn, _ *rand.Rand) {
	r.locked(func() { c.mode = overcharging })
	c.inject(setDifficulty(1e9))
	r.awaitProblem(status.RigNotEarning, status.PoolDifficultyTooHigh)
	r.locked(func() { // so that no change of the pool's comes between
		c.mode = healthy
		c.inject(setDifficulty(c.difficulty))
	})
}

// redirect sends the miner to where it is, and gives that connection no more jobs.
func redirect(r *soakRig, c *relayConn, _ *rand.Rand) {
	host, number, _ := net.SplitHostPort(c.port.addr)
	r.locked(func() { c.mode = jobless })
	c.inject(notice("client.reconnect", fmt.Sprintf("%q,%s,0", host, number)))
}

func breakConn(mode connMode) injector {
	return func(r *soakRig, c *relayConn, _ *rand.Rand) { r.locked(func() { c.mode = mode }) }
}

// breakNext drops the connection, and puts the next one in a mode from the start.
func breakNext(mode connMode) injector {
	return func(r *soakRig, c *relayConn, _ *rand.Rand) {
		r.locked(func() { r.nextMode = mode })
		c.miner.Close()
	}
}

// say injects one of some lines.
func say(lines ...string) injector {
	return func(_ *soakRig, c *relayConn, random *rand.Rand) { c.inject(lines[random.IntN(len(lines))]) }
}

func resend(r *soakRig, c *relayConn, _ *rand.Rand) {
	c.inject(notice("mining.notify", strings.Join(r.lastJob(c), ",")))
}

// badJob sends the current job again with one param spoiled. It keeps its ID,
// so the pool would refuse any share of it as false.
func badJob(param int, values ...string) injector {
	return func(r *soakRig, c *relayConn, random *rand.Rand) {
		params := slices.Replace(r.lastJob(c), param, param+1, values[random.IntN(len(values))])
		c.inject(notice("mining.notify", strings.Join(params, ",")))
	}
}

func flood(_ *soakRig, c *relayConn, _ *rand.Rand) { c.inject(strings.Repeat("a", 64<<20)) }

func notice(method, params string) string {
	return fmt.Sprintf(`{"id":null,"method":%q,"params":[%s]}`, method, params)
}

func setDifficulty(d float64) string { return notice("mining.set_difficulty", fmt.Sprint(d)) }

func notices(method string, params ...string) (lines []string) {
	for _, p := range params {
		lines = append(lines, notice(method, p))
	}
	return lines
}

// lastJob returns the params of a connection's latest job, as JSON.
func (r *relay) lastJob(c *relayConn) (params []string) {
	var raw []json.RawMessage
	r.locked(func() { raw = c.lastJob.Params })
	for _, param := range raw {
		params = append(params, string(param))
	}
	return params
}

// awaitMining returns how long it takes for a share to come of a job that is
// sent from now on, through a port or, with nil, through either.
func (r *relay) awaitMining(through *relayPort) time.Duration {
	r.t.Helper()
	since := time.Now()
	harness.Eventually(r.t, "a share of a new job", func() bool {
		c, jobSent := r.latest()
		return jobSent.After(since) && (through == nil || c.port == through)
	})
	return time.Since(since)
}
