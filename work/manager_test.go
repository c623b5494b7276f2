package work

import (
	"bytes"
	"crypto/sha256"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

func testBlock(extranonce2Size int, time uint32) *Block {
	return &Block{
		Time:            time,
		Coinbase1:       []byte("before"),
		Extranonce1:     []byte{1, 2},
		Extranonce2Size: extranonce2Size,
		Coinbase2:       []byte("after"),
		CoinbaseHash:    sha256.Sum256,
	}
}

// A coverage records what was handed out, by message.
type coverage struct {
	mu     sync.Mutex
	ranges map[string][]Range
}

func (s *coverage) add(batch Batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ranges == nil {
		s.ranges = make(map[string][]Range)
	}
	message := string(batch.Template.Message)
	s.ranges[message] = append(s.ranges[message], batch.Nonces)
}

// total fails the test if any nonce of any message was handed out twice.
func (s *coverage) total(t *testing.T) (nonces uint64) {
	t.Helper()
	for message, ranges := range s.ranges {
		for i, r := range ranges {
			nonces += r.Count
			if slices.ContainsFunc(ranges[:i], func(o Range) bool { return o.Contains(r.Start) || r.Contains(o.Start) }) {
				t.Fatalf("%+v of %x was handed out twice", r, message)
			}
		}
	}
	return nonces
}

func drain(m *Manager, space Space, count uint64, s *coverage) {
	job := &Job{Space: space}
	m.Set(job)
	for batch, ok := m.Take(job, count); ok; batch, ok = m.Take(job, count) {
		s.add(batch)
	}
}

func TestNothingIsSearchedTwiceWhateverThePoolSendsAgain(t *testing.T) {
	coin, _ := NewCoin("tag", "prefix")
	// Each call makes a new value, as a pool's message would. Blocks a second
	// apart run into each other when their time is rolled.
	spaces := []func() Space{
		func() Space { return testBlock(0, 100) },
		func() Space { return testBlock(0, 101) },
		func() Space { return testBlock(1, 100) },
		func() Space { return testBlock(32, 100) },
		func() Space { return &Header{Prefix: NoncePrefix{0xabcdef << 40, 24}} },
		func() Space { return new(*coin) },
	}
	random := rand.New(rand.NewPCG(1, 2))
	m := NewManager()
	var s coverage
	for range 300 {
		job := &Job{ID: "always the same", Space: spaces[random.IntN(len(spaces))]()}
		m.Set(job)
		var devices sync.WaitGroup
		for range 4 {
			count := random.Uint64N(1<<32) + 1
			devices.Go(func() {
				for range 3 {
					if batch, ok := m.Take(job, count); ok {
						s.add(batch)
					}
				}
			})
		}
		devices.Wait()
	}
	if total := s.total(t); total < 500<<32 {
		t.Errorf("only %d nonces were handed out", total)
	}
}

func TestEveryNonceIsHandedOutAndThenDevicesWait(t *testing.T) {
	for name, c := range map[string]struct {
		space Space
		count uint64
		want  uint64
	}{
		"only the time to roll": {testBlock(0, 100), 3 << 30, (maxTimeRoll + 1) << 32},
		"the last second":       {testBlock(1, math.MaxUint32), 3 << 30, 256 << 32},
		"a long prefix":         {&Header{Prefix: NoncePrefix{math.MaxUint64 &^ 0xfff, 52}}, 1000, 1 << 12},
		"nothing but a prefix":  {&Header{Prefix: NoncePrefix{7, 64}}, 1000, 1},
	} {
		m := NewManager()
		var s coverage
		drain(m, c.space, c.count, &s)
		drain(m, c.space, c.count, &s)
		if got := s.total(t); got != c.want {
			t.Errorf("%s: %d nonces, want %d", name, got, c.want)
		}
	}
}

func TestTimeRollsOnlyWhenExtranonce2RunsOut(t *testing.T) {
	m, job := NewManager(), &Job{Space: testBlock(1, 100)}
	m.Set(job)
	for i := range 300 {
		batch, _ := m.Take(job, 1<<32)
		block := batch.Template.Space.(*Block)
		if want := uint32(100 + i/256); block.Time != want {
			t.Fatalf("template %d has time %d", i, block.Time)
		}
		if !bytes.Equal(batch.Template.Message, block.Header(block.Extranonce2(batch.Template.Roll), block.Time)) {
			t.Fatalf("template %d is not what its share would say", i)
		}
	}
}

func TestHeadersStayInsideThePrefixAndStartAtRandom(t *testing.T) {
	starts := make(map[uint64]bool)
	for range 8 {
		m, job := NewManager(), &Job{Space: &Header{Prefix: NoncePrefix{0xabc << 52, 12}}}
		m.Set(job)
		batch, _ := m.Take(job, math.MaxUint64)
		if first, last := batch.Nonces.Start, batch.Nonces.Start+batch.Nonces.Count-1; first>>52 != 0xabc || last>>52 != 0xabc {
			t.Fatalf("got %#x to %#x", first, last)
		}
		starts[batch.Nonces.Start] = true
	}
	if len(starts) < 4 {
		t.Errorf("eight miners started at only %d places", len(starts))
	}
}

func TestReplacedJobGivesNoMore(t *testing.T) {
	m, old := NewManager(), &Job{Space: testBlock(4, 100)}
	m.Set(old)
	job, current := m.Job()
	if job != old || current.Err() != nil {
		t.Fatal("the job is not current")
	}
	m.Set(nil)
	if _, ok := m.Take(old, 1); ok || current.Err() == nil {
		t.Error("the job outlived its replacement")
	}
}

func TestMemoryIsBounded(t *testing.T) {
	m := NewManager()
	for time := range uint32(maxCursors + 100) {
		m.Set(&Job{Space: testBlock(4, time)})
	}
	if len(m.cursors) != maxCursors {
		t.Errorf("%d cursors are remembered", len(m.cursors))
	}
}
