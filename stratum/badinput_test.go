package stratum

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func badJob(old, bad string) string { return strings.Replace(notify("bad", true), old, bad, 1) }

var badLines = map[string]string{
	"garbage":               "\x00\xff\x1b[2J rubbish",
	"unquoted keys":         `{id:1,result:true}`,
	"not an object":         `[1,2]`,
	"null":                  `null`,
	"cut off":               notify("bad", true)[:90],
	"numeric method":        `{"id":1,"method":5}`,
	"no params":             `{"id":null,"method":"mining.notify"}`,
	"params as text":        notice("mining.notify", `"text"`),
	"params as an object":   notice("mining.notify", `{"a":1}`),
	"few params":            badJob(`,"6b2e9d3a",true]`, `]`),
	"clean as 2":            badJob(`true`, `2`),
	"two clean flags":       badJob(`true`, `1,0`),
	"negative id":           badJob(`"bad"`, `-1`),
	"empty batch":           `[]`,
	"size 4.5":              notice("mining.set_extranonce", `["ff",4.5]`),
	"null extranonce":       notice("mining.set_extranonce", `[null,4]`),
	"null id":               badJob(`"bad"`, `null`),
	"long id":               badJob(`bad`, strings.Repeat("a", maxID+1)),
	"short hash":            badJob(someHash, someHash[2:]),
	"odd hex":               badJob(`"01"`, `"012"`),
	"not hex":               badJob(`"02"`, `"0z0z"`),
	"numeric version":       badJob(`"20000000"`, `20000000`),
	"short time":            badJob(`"6b2e9d3a"`, `"6b2e"`),
	"path as a number":      badJob(`[]`, `0`),
	"null branch":           badJob(`[]`, `[null]`),
	"short branch":          badJob(`[]`, `["abcd"]`),
	"clean as text":         badJob(`true`, `"yes"`),
	"2,000 branches":        badJob(`[]`, `[`+strings.Repeat(`"`+someHash+`",`, 1999)+`"`+someHash+`"]`),
	"10,000 branches":       badJob(`[]`, `[`+strings.Repeat(`"`+someHash+`",`, 9999)+`"`+someHash+`"]`),
	"30,000 levels":         notice("mining.notify", strings.Repeat("[", 30000)+strings.Repeat("]", 30000)),
	"difficulty 0":          notice("mining.set_difficulty", `[0]`),
	"negative difficulty":   notice("mining.set_difficulty", `[-1]`),
	"difficulty 1e400":      notice("mining.set_difficulty", `[1e400]`),
	"vast exponent":         notice("mining.set_difficulty", `[1e-999999999]`),
	"difficulty NaN":        notice("mining.set_difficulty", `["NaN"]`),
	"difficulty a ratio":    notice("mining.set_difficulty", `["1/3"]`),
	"null difficulty":       notice("mining.set_difficulty", `[null]`),
	"zero target":           notice("mining.set_target", `["`+zeroHash+`"]`),
	"short target":          notice("mining.set_target", `["ff"]`),
	"negative size":         notice("mining.set_extranonce", `["ff",-1]`),
	"size 33":               notice("mining.set_extranonce", `["ff",33]`),
	"vast size":             notice("mining.set_extranonce", `["ff",1e30]`),
	"no size":               notice("mining.set_extranonce", `["ff"]`),
	"long extranonce":       notice("mining.set_extranonce", `["`+strings.Repeat("ff", maxExtranonce1+1)+`",4]`),
	"redirect with no list": notice("client.reconnect", `7`),
}

func TestBadLineChangesNothingAndIsLoggedOnce(t *testing.T) {
	for name, line := range badLines {
		k := miningV1(t)
		k.hear(line, notify("1", true))
		k.wantAlive()
		if len(k.jobs) != 2 || k.jobs[0].Target != k.jobs[1].Target || k.jobs[0].Space.Key() != k.jobs[1].Space.Key() {
			t.Errorf("%s: the jobs are %+v", name, k.jobs)
		}
		if !k.ignoredOnce("") {
			t.Errorf("%s: the log is %.300q", name, &k.log)
		}
	}
}

func TestBadSubscriptionEndsTheSession(t *testing.T) {
	for _, result := range []string{`true`, `null`, `[[],"0a"]`, `[[],"0a",-4]`, `[[],"0a",1000000000]`, `[[],"0",4]`, `[[],7,4]`} {
		k := newTestSession(t, "h:1", blockRules)
		k.answer("mining.subscribe", result)
		wantError(t, k.end, "another algorithm")
	}
}

func TestWrongPortIsNamed(t *testing.T) {
	for line, cure := range map[string]string{"HTTP/1.1 400 Bad Request\r\n": "HTTP", "\x15\x03\x03\x00\x02\x02\x46": "stratum+ssl://"} {
		k := newTestSession(t, "h:1", blockRules)
		k.hear(line)
		wantError(t, k.end, cure)
	}
}

func TestFloodCannotFillTheLog(t *testing.T) {
	k := miningV1(t)
	k.hear(strings.Repeat("rubbish\n", 1000))
	if lines := len(k.lines()); lines != logBurst {
		t.Errorf("%d lines were logged", lines)
	}
}

func TestLargeMessagesTakeLittleMemory(t *testing.T) {
	for name, text := range map[string]string{
		"no newline":  strings.Repeat("a", 64<<20),
		"many values": notice("mining.notify", "["+strings.Repeat("1,", 500_000)+"1]"),
		"one value":   badJob(`"01"`, `"`+strings.Repeat("0", 1_000_000)+`z"`),
	} {
		k := miningV1(t)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := readFrames(strings.NewReader(text), k.receive)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 16<<20 || errors.Is(err, errTooLong) != (len(text) > maxMessage) {
			t.Errorf("%s: allocated %d bytes, and ended with %v", name, used, err)
		}
	}
}

func framesOf(stream io.Reader) (frames []string) {
	_ = readFrames(stream, func(frame []byte) { frames = append(frames, string(frame)) })
	return frames
}

func TestFraming(t *testing.T) {
	for stream, want := range map[string][]string{
		"{\"a\":1}\r\n\n{\"b\":[{}]}\n": {`{"a":1}`, `{"b":[{}]}`},
		`{"a":"}\"}"}{"b":"\\"} {}`:     {`{"a":"}\"}"}`, `{"b":"\\"}`, `{}`},
		"{\"cut\":\"of\n{\"b\":2}\n{":   {`{"cut":"of`, `{"b":2}`, `{`},
	} {
		if got := framesOf(iotest.OneByteReader(strings.NewReader(stream))); !slices.Equal(got, want) {
			t.Errorf("%q gives %q", stream, got)
		}
	}
	cut, whole := `{"id":1,"res`, "{\n \"id\": 2\n}"
	if got := framesOf(strings.NewReader(string(ownLine([]byte(cut))) + string(ownLine([]byte(whole))))); !slices.Equal(got, []string{cut, `{"id":2}`}) {
		t.Errorf("a whole frame after a cut one gives %q", got)
	}
}
