package miner

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/work"
)

// A false result adds falseWeight to a device's score, and a true result takes 1
// off. So three false results in a row fail a device, and so does a steady one in
// twenty, but a rare one does not.
const (
	falseWeight   = 20
	maxErrorScore = 2 * falseWeight
)

// Where kernels miscalculate by design, a device is excused falseBurst false results, and
// earns excuses back at falseMargin times the rate at which a sound card needs them.
const (
	falseBurst  = 3
	falseMargin = 10
)

// A Searcher is one device's work for a miner, from the device's opening to its
// closing. It has what the device's lanes share.
type Searcher struct {
	miner   *Miner
	device  string
	hashes  *atomic.Uint64 // the device's count in the tally
	meter   meter
	working atomic.Int32 // how many lanes have a job
	waiting atomic.Int32 // how many of those lanes wait for the source to take a share
	// explain is told of each false result, and reports whether it will cure the cause.
	explain func() bool

	mu           sync.Mutex
	ready        time.Time // since when the device has been free to take jobs
	job          *work.Job // the last job that the device started on
	errorScore   int
	falseRate    float64   // the part of its hashes that the device gets wrong by design
	excuses      float64   // how many such false results it may give now
	skipped      float64   // the part of the nonces that its lanes count without hashing them
	fraction     float64   // of a hash, which has yet to be counted
	sustained    float64   // see SetSustained
	workingSince time.Time // when the device last went from having no job to having one
	// The finds that the device's hashes should have given, and did, since TakeFinds.
	expected, found float64
}

// NewSearcher lends the miner a device. The function explain is called for each
// false result, and reports whether the cause is about to be cured, as by the repair
// of a table. Only the other false results count towards failing the device.
func (m *Miner) NewSearcher(device string, explain func() bool) *Searcher {
	s := &Searcher{miner: m, device: device, hashes: m.Tally.hashesOf(device), explain: explain, ready: time.Now()}
	m.searchers.Store(s, nil)
	return s
}

// Tolerate says that the device gets up to a part of its hashes wrong by design.
func (s *Searcher) Tolerate(falseRate float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if falseRate > 0 {
		s.falseRate, s.excuses = falseRate, falseBurst
	}
}

// SetCoverage says what part of the nonces that the lanes search from now on is hashed.
func (s *Searcher) SetCoverage(coverage float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.skipped = 1 - coverage
}

// Close takes the device out of the miner's rate.
func (s *Searcher) Close() { s.miner.searchers.Delete(s) }

// Rested notes that the device is free again, so that its rest does not count as
// time taken to start on a job.
func (s *Searcher) Rested() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ready = time.Now()
}

// Working reports whether any of the device's lanes has a job.
func (s *Searcher) Working() bool { return s.working.Load() > 0 }

// Waiting returns the part of the device's lanes that wait for the source to take a share.
func (s *Searcher) Waiting() float64 {
	return min(float64(s.waiting.Load())/float64(max(s.working.Load(), 1)), 1)
}

// submit does not count the wait after a whole block, since the job then has no more to give.
func (s *Searcher) submit(share work.Share) {
	if !seeksBlocks(share.Template.Job) {
		s.waiting.Add(1)
		defer s.waiting.Add(-1)
	}
	s.miner.Source.Submit(s.miner.running, share)
}

// Rate returns the device's hashes per second, or 0 while it is not working.
func (s *Searcher) Rate(now time.Time) float64 {
	if !s.Working() {
		return 0
	}
	return s.meter.rate(now)
}

// SetSustained gives the rate that the device keeps up across its waits for new blocks'
// tables. Unless that is 0, the miner's source is told it in place of the live rate.
func (s *Searcher) SetSustained(rate float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sustained = rate
}

// Sustained returns what SetSustained last gave.
func (s *Searcher) Sustained() float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sustained
}

// SteadyRate is like Rate, but is 0 too if a wait for a job may have lowered the rate.
func (s *Searcher) SteadyRate(now time.Time) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now.Sub(s.workingSince) <= rateWindow+sampleEvery {
		return 0
	}
	return s.Rate(now)
}

func (s *Searcher) laneStarts() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.working.Add(1) == 1 {
		s.workingSince = time.Now()
	}
}

// TakeFinds returns how many finds the device's hashes should have given since the
// last call, on average, and how many they gave.
func (s *Searcher) TakeFinds() (expected, found float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	expected, found, s.expected, s.found = s.expected, s.found, 0, 0
	return expected, found
}

// countSearch takes the result of a search for hashes whose top word is at most limit.
func (s *Searcher) countSearch(searched uint64, limit uint32, found int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var hashes float64
	hashes, s.fraction = math.Modf(float64(searched)*(1-s.skipped) + s.fraction)
	s.hashes.Add(uint64(hashes))
	s.meter.add(time.Now(), uint64(hashes))
	s.expected += hashes * (float64(limit) + 1) / (1 << 32)
	s.found += float64(found)
}

// Stopwatch returns a function that gives the device's mean rate since this call.
// Like the live rate, it counts whole batches and the time that they took.
func (s *Searcher) Stopwatch() (rate func() float64) {
	start := s.meter.latest(time.Now())
	return func() float64 { return s.meter.latest(time.Now()).rateSince(start) }
}

// begin notes that a lane starts on a job, which lasts as long as current. For the
// device's first lane to do so, it tells the source how long that took.
func (s *Searcher) begin(current context.Context, job *work.Job) {
	s.mu.Lock()
	first, ready := job != s.job && current.Err() == nil, s.ready
	if first {
		s.job = job
	}
	s.mu.Unlock()

	if first {
		now := time.Now()
		s.miner.Tally.noteSearch(now)
		s.miner.Source.Switched(job, min(now.Sub(job.Received), now.Sub(ready)))
	}
}

func (s *Searcher) countTrue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.errorScore = max(s.errorScore-1, 0)
	s.excuses = min(s.excuses+falseMargin*s.falseRate, falseBurst)
}

// excuse reports whether a wrong hash is within the allowance for the kernel's design.
func (s *Searcher) excuse() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.excuses < 1 {
		return false
	}
	s.excuses--
	return true
}

// countFalse reports whether there have now been too many false results.
func (s *Searcher) countFalse() (tooMany bool) {
	if s.explain() {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.errorScore += falseWeight
	return s.errorScore > maxErrorScore
}
