package localpool

import (
	"bytes"
	"encoding/hex"
	"os"
	"testing"

	"github.com/lodeminer/lode/kernels/deti"
	"github.com/lodeminer/lode/work"
)

// findCoin returns a share, in hex, among the coins with a tag and a prefix.
func findCoin(t *testing.T, tag, prefix string, difficulty float64) string {
	t.Helper()
	space, err := work.NewCoin(tag, prefix)
	check(t, err)
	template, _ := space.Template(0)
	target := targetOf(deti.DETI.Rules, difficulty)
	for nonce := uint64(0); ; nonce++ {
		if hash, coin := deti.DETI.Define(template, nil, nonce); target.Accepts(hash) {
			return hex.EncodeToString(coin)
		}
	}
}

func TestCoinSharesAreJudged(t *testing.T) {
	p := start(t, Config{Spec: deti.DETI, Tag: "room 101", Difficulty: easy})
	c := newClient(t, dial(t, p))
	var prefix, id, tag string
	unpack(t, c.must("mining.subscribe", "test"), nil, &prefix)
	c.must("mining.authorize", "rig", "x")
	c.next("mining.set_difficulty")
	unpack(t, c.next("mining.notify").Params, &id, &tag)
	if tag != "room 101" {
		t.Errorf("the tag is %q", tag)
	}
	for range 2 * templatesPerBlock {
		p.chain.nextTemplate() // which must not make the job stale
	}

	coin := findCoin(t, tag, prefix, easy)
	c.must("mining.submit", "rig", id, coin)
	wantCode(t, c.call("mining.submit", "rig", id, coin), 22)
	wantCode(t, c.call("mining.submit", "rig", id, findCoin(t, tag, "theirs", easy)), 20)
	wantCode(t, c.call("mining.submit", "rig", id, findCoin(t, "another tag", prefix, easy)), 20)
	wantCode(t, c.call("mining.submit", "rig", id, coin[:100]+"0a"+coin[102:]), 20)
	wantCode(t, c.call("mining.submit", "rig", id, coin[:108]), 20)
	if got := p.Stats().Total; got.Accepted != 1 || got.Coins != 0 {
		t.Errorf("%d shares and %d coins, want 1 and 0", got.Accepted, got.Coins)
	}
}

// sessionOfKnownCoin returns a true coin, and a session that could have found it.
func sessionOfKnownCoin(t *testing.T) (*session, []byte) {
	known := deti.DETI.Known()
	_, coin := deti.DETI.Define(known.Message, nil, known.Nonce)
	p := newPool(t, Config{Spec: deti.DETI})
	p.config.Tag = string(coin[12:32])
	s := p.newSession("test")
	s.dialect = &coinStratum{stratumV1{session: s}, string(coin[32:38])}
	ask(s, "mining.subscribe")
	ask(s, "mining.authorize", "rig", "d=5")
	return s, coin
}

func TestTrueCoinIsStoredOnceWhateverItsJob(t *testing.T) {
	s, coin := sessionOfKnownCoin(t)
	if got := s.newest().difficulty; got != 1 {
		t.Errorf("the difficulty is %g, want it capped at 1", got)
	}
	for _, job := range []string{"no such job", s.newest().id, s.newest().id} {
		ask(s, "mining.submit", "rig", job, hex.EncodeToString(coin))
		if stored, _ := os.ReadFile(s.pool.config.Vault); len(stored) != 59 || !bytes.HasSuffix(stored, coin) {
			t.Fatalf("the vault holds %q, want one record of %q", stored, coin)
		}
	}
	total := s.pool.Stats().Total
	wantCounts(t, total, Tally{Stale: 1, Accepted: 1, Duplicate: 1})
	if total.Coins != 1 {
		t.Errorf("%d coins, want 1", total.Coins)
	}
}

func TestCoinThatCannotBeStoredIsNotAcknowledged(t *testing.T) {
	s, coin := sessionOfKnownCoin(t)
	check(t, os.Remove(s.pool.config.Vault))
	check(t, os.Mkdir(s.pool.config.Vault, 0o700))
	if reply := ask(s, "mining.submit", "rig", s.newest().id, hex.EncodeToString(coin))[0]; reply["result"] != false {
		t.Errorf("the reply is %v", reply)
	}
}

func TestPrefixesDoNotRepeatAcrossRestarts(t *testing.T) {
	seen := make(map[string]bool)
	for range 5 {
		var restarted prefixClock
		for range 20 {
			prefix := restarted.next()
			if _, err := work.NewCoin("", prefix); err != nil || seen[prefix] {
				t.Fatalf("prefix %q is repeated or unfit: %v", prefix, err)
			}
			seen[prefix] = true
		}
	}
}
