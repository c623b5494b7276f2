package stratum

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/lodeminer/lode/kernels/autolykos2"
	"github.com/lodeminer/lode/work"
)

const ergoName = string(work.ErgoStratum)

var ergoRules = autolykos2.Autolykos2.Rules

// ergoJob returns a job that is not marked clean.
func ergoJob(id string, height uint64, bound string) string {
	return notice("mining.notify", fmt.Sprintf(`[%q,%d,%q,"","",2,%q,"",false]`, id, height, someHash, bound))
}

// miningErgo returns a session that has logged in, and has no job yet.
func miningErgo(t testing.TB, edits ...func(*Pool)) *testSession {
	t.Helper()
	k := newTestSession(t, "h:1", ergoRules, edits...)
	k.answer("mining.subscribe", `[null,"23fe",6]`)
	k.answer("mining.authorize", "true")
	return k
}

func multiplyTarget(p *Pool) { p.MultiplyTarget = true }

func TestErgoShareHasBothFormsOfTheNonce(t *testing.T) {
	k := miningErgo(t)
	for params, forms := range map[string]string{
		`["",8]`:         `"0000000000000007","undefined","0000000000000007"`,
		`["0a0b0c0d",4]`: `"00000007","undefined","0a0b0c0d00000007"`,
		`["abc"]`:        `"0000000000007","undefined","abc0000000000007"`,
	} {
		k.hear(notice("mining.set_extranonce", params), ergoJob("1", 5, "1000"))
		k.submit(shareOf(k.job, 7))
		k.wantParams("mining.submit", `["wallet.rig1","1",`+forms+`]`)
	}
}

func TestErgoDifficultyScalesTheTargetOnlyIfTheUserSaysSo(t *testing.T) {
	everything := strings.Repeat("9", maxDecimalBound)
	for _, c := range []struct {
		edit              func(*Pool)
		difficulty, bound string
		want              *big.Int
	}{
		{func(*Pool) {}, "4294967296", "1000", big.NewInt(999)},
		{func(*Pool) {}, "0", "1000", big.NewInt(999)},
		{func(p *Pool) { p.DiffFactor = big.NewRat(2, 1) }, "8", "1000", big.NewInt(999)},
		{multiplyTarget, "8", "1000", big.NewInt(7999)},
		{multiplyTarget, "2.5", "1000", big.NewInt(2499)},
		{multiplyTarget, "1e9", everything, new(big.Int).Lsh(big.NewInt(1), 256)},
	} {
		k := miningErgo(t, c.edit)
		k.hear(notice("mining.set_difficulty", "["+c.difficulty+"]"), ergoJob("1", 5, c.bound))
		if k.job == nil || k.job.Target != work.NewTarget(c.want) || len(k.lines()) > 0 {
			t.Errorf("difficulty %s and bound %s give %+v; log: %s", c.difficulty, c.bound, k.job, &k.log)
		}
	}
}

func TestErgoHeightDecidesTheTableAndEndsEarlierJobs(t *testing.T) {
	k := miningErgo(t)
	k.hear(ergoJob("0", 1_950_000, "1000"))
	for _, step := range []struct {
		height uint64
		clean  bool
	}{{1_950_000, false}, {1_950_001, true}, {1_949_999, true}, {1_949_999, false}} {
		job := ergoJob(fmt.Sprint(len(k.jobs)), step.height, "1000")
		k.hear(strings.Replace(job, someHash, fmt.Sprintf("%064x", len(k.jobs)), 1))
		if k.job.Height != step.height || k.job.Epoch.Number != int(step.height) || k.job.Clean != step.clean {
			t.Errorf("%+v gives %+v", step, k.job)
		}
	}
}

func TestErgoJobThatIsSentAgainGoesOnUntilItIsSpent(t *testing.T) {
	k, manager := miningErgo(t), work.NewManager()
	k.onJob = manager.Set
	k.hear(notice("mining.set_extranonce", `["0a0b0c0d",4]`), ergoJob("1", 5, "1000"))
	first, _ := manager.Take(k.job, 100)
	k.hear(strings.Replace(ergoJob("1", 5, "500"), "false", "true", 1))
	rest, _ := manager.Take(k.job, 1<<40)
	if want := (work.Range{Start: 0x0a0b0c0d<<32 + 100, Count: 1<<32 - 100}); rest.Nonces != want || !k.job.Clean {
		t.Errorf("after %+v come %+v, want %+v", first.Nonces, rest.Nonces, want)
	}
	if again, ok := manager.Take(k.job, 1); ok {
		t.Errorf("a spent job gives %+v", again.Nonces)
	}
}

func TestErgoSubscriptionMustMakeUpANonce(t *testing.T) {
	for _, result := range []string{`true`, `[null,"0a0b0c0d",8]`, `[null,"0a0b",-6]`, `[null,7,6]`, `[null,"` + zeroHash[:16] + `",0]`} {
		k := newTestSession(t, "h:1", ergoRules)
		k.answer("mining.subscribe", result)
		wantError(t, k.end, "another algorithm")
	}
}
