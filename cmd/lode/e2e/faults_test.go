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

// soakJobTimeout replaces the default timeouts for the first job and for later jobs,
// which are long enough for one fault to run into the next.
const soakJobTimeout = 5 * time.Second

// A fault is something that a pool, or the miner's surroundings, do wrong. The miner
// must get over every fault. The soak only reports how long that takes: package
// failover's tests hold the delays to their limits, on a fake clock.
type fault struct {
	name string
	// inject causes the fault on the connection that is being mined.
	// The recovery is timed from its return.
	inject injector
	// onPrimary says that mining at the backup does not count as a recovery.
	onPrimary bool
	// lasting says that inject keeps the fault up until the miner reports it. The
	// miner must have no problem before the fault, and none after it.
	lasting bool
	// harmless says that the miner must keep its connection, and have no problem afterwards.
	harmless bool
}

var faults = []fault{
	{name: "connection closed", inject: func(_ *soakRig, c *relayConn, _ *rand.Rand) { c.miner.Close() }},
	{name: "connection reset", inject: reset},
	{name: "short outage", inject: outage},
	{name: "primary down, then back", inject: primaryOutage, onPrimary: true, lasting: true},
	{name: "long outage", inject: longOutage, lasting: true},
	{name: "client.reconnect", inject: redirect},

	{name: "silence", inject: breakConn(silent)},
	{name: "pool stops reading", inject: breakConn(notReading)},
	{name: "shares unanswered", inject: breakConn(ignoringShares)},
	{name: "jobs stop", inject: breakConn(jobless)},
	{name: "handshake unanswered", inject: breakNext(silent)},
	{name: "no first job", inject: breakNext(jobless)},
	{name: "login refused", inject: breakNext(refusingLogin)},
	{name: "lines in pieces", inject: breakConn(trickling)},

	{name: "every share rejected, until a new login", inject: rejectAll, lasting: true},
	{name: "every share stale at the primary, then back", inject: allStale, onPrimary: true, lasting: true},
	{name: "burst of stale shares", inject: staleBurst, harmless: true},
	{name: "difficulty raised at once", inject: raiseDifficulty, harmless: true},
	{name: "difficulty out of reach", inject: overcharge, lasting: true},

	{name: "SIGSTOP, then SIGCONT", inject: freeze, harmless: true},
	{name: "SIGHUP", inject: hangUpSignal, harmless: true},
	{name: "idle HTTP clients", inject: idleClients, harmless: true},
	{name: "standard output blocked", inject: blockOutput, harmless: true},

	{name: "job sent again", inject: resend},
	{name: "garbage", inject: say("\x00\xff\x1b[2J\x07", "HTTP/1.1 400 Bad Request", "{id:1}", "[]", "null", "")},
	{name: "cut-off JSON", inject: say(`{"id":null,"method":"mining.notify","params":["1","00`, `{"id":`)},
	{name: "stray messages", inject: say(
		`{"id":999999999,"result":true,"error":null}`, `{"id":null,"result":[],"error":true}`,
		`{"id":null,"method":"mining.unheard_of","params":[]}`, `{"id":7,"method":"client.get_version","params":[]}`)},
	{name: "control characters", inject: say(notice("client.show_message", `"\u001b[2J\u0007\r\u009b"`))},
	{name: "bad difficulty", inject: say(notices("mining.set_difficulty", "0", "-1", "1e400", `"hard"`, "null", "")...)},
	{name: "absurd extranonce", inject: say(notices("mining.set_extranonce", `"00",-1`, `"00",2000000000`, `"abc",4`, `4,"00"`)...)},
	{name: "wrong types", inject: badJob(notifyBranches, `"none"`, "7", "[7]", "{}")},
	{name: "short hex", inject: badJob(notifyPrevious, `"00ff"`, `""`, "null")},
	{name: "odd hex", inject: badJob(notifyCoinbase, `"abc"`, `"not hex!"`)},
	{name: "10,000 branches", inject: badJob(notifyBranches, "["+strings.Repeat(branch+",", 9999)+branch+"]")},
	{name: "30,000 nested arrays", inject: badJob(notifyBranches, strings.Repeat("[", 30_000)+strings.Repeat("]", 30_000))},
	{name: "64 MiB with no newline", inject: flood},
}

var branch = `"` + strings.Repeat("5a", 32) + `"`

type injector = func(*soakRig, *relayConn, *rand.Rand)

func reset(_ *soakRig, c *relayConn, _ *rand.Rand) {
	_ = c.miner.(*net.TCPConn).SetLinger(0) // It fails only if the connection has gone already.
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
	r.awaitMining(r.backup)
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

// rejectAll rejects the shares of one connection, which the miner must therefore replace.
func rejectAll(r *soakRig, c *relayConn, _ *rand.Rand) {
	r.locked(func() { c.mode = rejecting })
	r.awaitProblem(status.RigDegraded, status.PoolNotPaying)
}

func allStale(r *soakRig, c *relayConn, _ *rand.Rand) {
	began := time.Now()
	r.locked(func() { c.mode, r.primary.mode = callingStale, callingStale })
	r.awaitProblem(status.RigDegraded, status.PoolNotPaying)
	r.awaitMining(r.backup)
	r.t.Logf("the backup took over from a pool that does not pay after %.1f s", time.Since(began).Seconds())
	r.heal(r.primary, c)
}

// heal makes a port's present and future connections healthy, with one exception.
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

// raiseDifficulty imitates Miningcore, which enforces a new difficulty on the job
// that it has already sent. The local pool judges the shares.
func raiseDifficulty(r *soakRig, c *relayConn, _ *rand.Rand) {
	const maxRejects = 3
	before := r.server.Stats().Total.LowDifficulty
	r.locked(func() { c.mode = raising })
	r.awaitMining(nil)
	r.awaitMining(nil) // The second share is of the following job.
	rejects := r.server.Stats().Total.LowDifficulty - before
	if r.excusedLow += rejects; rejects > maxRejects {
		r.t.Errorf("a raised difficulty cost %d rejects, want at most %d", rejects, maxRejects)
	}
}

func overcharge(r *soakRig, c *relayConn, _ *rand.Rand) {
	r.locked(func() { c.mode = overcharging })
	c.inject(setDifficulty(1e9))
	r.awaitProblem(status.RigNotEarning, status.PoolDifficultyTooHigh)
	r.locked(func() { // The lock keeps the pool from changing the difficulty meanwhile.
		c.mode = healthy
		c.inject(setDifficulty(c.difficulty))
	})
}

// redirect sends the miner to its present address, and gives the old connection no more jobs.
func redirect(r *soakRig, c *relayConn, _ *rand.Rand) {
	host, number, _ := net.SplitHostPort(c.port.addr)
	r.locked(func() { c.mode = jobless })
	c.inject(notice("client.reconnect", fmt.Sprintf("%q,%s,0", host, number)))
}

func breakConn(mode connMode) injector {
	return func(r *soakRig, c *relayConn, _ *rand.Rand) { r.locked(func() { c.mode = mode }) }
}

// breakNext drops the connection, and starts the next connection in the given mode.
func breakNext(mode connMode) injector {
	return func(r *soakRig, c *relayConn, _ *rand.Rand) {
		r.locked(func() { r.nextMode = mode })
		c.miner.Close()
	}
}

// say sends the miner one of the lines, chosen at random.
func say(lines ...string) injector {
	return func(_ *soakRig, c *relayConn, random *rand.Rand) { c.inject(lines[random.IntN(len(lines))]) }
}

func resend(r *soakRig, c *relayConn, _ *rand.Rand) {
	c.inject(notice("mining.notify", strings.Join(r.lastJob(c), ",")))
}

// badJob sends the current job again with one param spoiled. The job keeps its ID,
// so the pool would refuse as false any share of the spoiled job.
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

// awaitMining waits for a share of a job that is sent from now on, and returns how
// long that took. The share must come through the given port, unless that is nil.
func (r *relay) awaitMining(through *relayPort) time.Duration {
	r.t.Helper()
	since := time.Now()
	harness.Eventually(r.t, "a share of a new job", func() bool {
		c, jobSent := r.latest()
		return jobSent.After(since) && (through == nil || c.port == through)
	})
	return time.Since(since)
}
