package stratum

import (
	"strings"
	"testing"
	"testing/synctest"
)

// boundedDialects have a good job of each dialect whose targets are strict bounds, and
// ways to spoil it: the text to replace, the text that replaces it, and the message.
var boundedDialects = map[string]struct {
	logIn  func(testing.TB) *testSession
	job    string
	faults [][3]string
}{
	ergoName: {func(t testing.TB) *testSession { return miningErgo(t) }, ergoJob("j", 7499, "1000"), [][3]string{
		{`7499`, `2147483648`, "height 2147483648 is over 2147483647"},
		{`7499`, `1e30`, "height is not a whole number"},
		{`7499`, `7499.5`, "height is not a whole number"},
		{`7499`, `-1`, "height is not a JSON number"},
		{`7499`, `"7499"`, "height is not a JSON number"},
		{someHash, someHash[2:], "message is not 64 hex digits"},
		{`"1000"`, `"0"`, "target is zero"},
		{`"1000"`, `"1"`, "too low for any hash"},
		{`"1000"`, `"-1000"`, "not a decimal number"},
		{`"1000"`, `"ff"`, "not a decimal number"},
		{`"1000"`, `1e60`, "not a decimal number"},
		{`"1000"`, `null`, "not a decimal number"},
		{`1000`, strings.Repeat("1", 100_000), "up to 78 digits"},
		{`,"1000","",false`, ``, "target is missing"},
	}},
	confluxName: {miningConflux, confluxJob("j", 7499, "0xfff"), [][3]string{
		{`"7499"`, `"4294967295"`, "height 4294967295 is too great"},
		{`"7499"`, `"18446744073709551616"`, "height is not a whole number"},
		{`"7499"`, `"-1"`, "height is not a whole number"},
		{`"7499"`, `"NaN"`, "height is not a whole number"},
		{`"7499"`, `null`, "height is not a whole number"},
		{`"0x0000`, `"0x`, "header is not 64 hex digits"},
		{`"0xfff"`, `"0x0"`, "target is zero"},
		{`"0xfff"`, `"0x1"`, "too low for any hash"},
		{`"0xfff"`, `"0x1` + zeroHash + `"`, "longer than 256 bits"},
		{`"0xfff"`, `4095`, "target is not a string"},
		{`"id":null`, `"xn":48`, "extranonce is not a string"},
		{`"id":null`, `"xn":"` + zeroHash[:16] + `"`, "as long as a nonce"},
	}},
	quantusName: {miningQuantus, quantusNotice(quantusJob("j", someHash)), [][3]string{
		{`"job_id"`, `"algo":"rx/0","job_id"`, `algorithm is "rx/0"`},
		{`"job_id":"j",`, ``, "job id is missing"},
		{`"` + someHash, `"` + someHash[2:], "mining_hash is not 64 hex digits"},
		{wideTarget, easyTarget, "target is not 128 hex digits"},
		{wideTarget, zeroHash + zeroHash, "target is zero"},
		{wideTarget, zeroHash + someHash, "too low for any hash"},
		{`"` + wideTarget + `"`, `7`, "target is not a string"},
		{`"0004ee45"`, `"004ee45"`, "odd number"},
		{`0004ee45`, someHash, "extranonce is longer than 24 bytes"},
		{quantusJob("j", someHash), `[1]`, "job is not an object"},
	}},
}

func TestBadJobIsExplainedAndTheLastGoodJobStays(t *testing.T) {
	for name, d := range boundedDialects {
		for _, c := range d.faults {
			k := d.logIn(t)
			k.hear(d.job, strings.Replace(d.job, c[0], c[1], 1))
			if k.wantAlive(); len(k.jobs) != 1 || !k.ignoredOnce(c[2]) || strings.Contains(k.ignored()[0], "another algorithm") {
				t.Errorf("%s with %.40s has %d jobs; want %q in the log: %s", name, c[1], len(k.jobs), c[2], &k.log)
			}
		}
	}
}

func TestPoolWithOnlyBadJobsIsLeftWithTheReason(t *testing.T) {
	for _, d := range boundedDialects {
		synctest.Test(t, func(t *testing.T) {
			k, c := d.logIn(t), d.faults[0]
			k.hear(strings.Replace(d.job, c[0], c[1], 1))
			k.wait(k.options.FirstJobTimeout)
			wantError(t, k.end, "no usable job", c[2])
		})
	}
}
