package vault

import (
	"io"
	"path/filepath"
	"strings"
	"testing"
)

// damagedLines are ways to ruin recordB, and whether its coin survives them.
var damagedLines = []struct {
	line, reason string
	survives     bool
}{
	{strings.Replace(recordB, "59", "60", 1), "wrong signature", false},
	{strings.Replace(recordB, "coin 2", "coin 3", 1), "does not start with", false},
	{strings.Replace(recordB, "59", "\ufffd\ufffd", 1), "not UTF-8", false},
	{recordB[:30] + "\n", "31 bytes, and a record has 59; it is torn", false},
	{record2024, "2024 format", false},
	{strings.Replace(record2024, "\n", "\r\n", 1), "2024 format", false},
	{strings.Repeat("x", 3*maxLine) + "\n", "wrong length", false},
	{"V08" + recordB[3:], `"V08:": the coin's value is 7`, true},
	{"\x1b[2J" + recordB[4:], `"\x1b[2J"`, true},
	{recordB[labelSize:], "55 bytes", true},
	{" " + recordB, "stray spaces", true},
	{recordB[:recordSize-1] + " \t\n", "stray spaces", true},
	{recordA[:25] + recordB, "84 bytes", true},
	{strings.Repeat("\x00", maxLine+4096) + recordB, "wrong length", true},
}

func TestBadRecordsAreNamedAndPassed(t *testing.T) {
	for _, damaged := range damagedLines {
		path := fileWith(t, recordA+"\n"+damaged.line+recordC)
		into := fileWith(t, "")
		for name, command := range map[string]func(io.Writer, []string) error{
			"verify": Verify,
			"stats":  Stats,
			"merge":  func(out io.Writer, paths []string) error { return Merge(out, open(t, into), paths) },
		} {
			var out strings.Builder
			if err := command(&out, []string{path}); err == nil || err.Error() != "1 bad record" {
				t.Errorf("%s, %s: got %v", name, damaged.reason, err)
			}
			wantText(t, out.String(), path+":3: ", damaged.reason, "2 good records, 1 bad")
		}
		if damaged.survives {
			wantFile(t, into, allRecords)
		} else {
			wantFile(t, into, recordA+recordC)
		}
	}
}

func TestVerify(t *testing.T) {
	crlf := strings.ReplaceAll(allRecords, "\n", "\r\n")
	for _, tc := range []struct {
		content, says string
		exact         bool
	}{
		{"", "0 good records, 0 bad", true},
		{allRecords + "\n \n" + recordA, "4 good records, 0 bad, 1 duplicate", true},
		{crlf, "saved with CRLF line endings (3 lines)", false},
		{"\ufeff" + allRecords, "byte-order mark (BOM)", false},
		{"\ufeff" + crlf, "3 good records, 0 bad", false},
		{"\xff\xfeV\x000\x00", "UTF-16", false},
		{strings.ReplaceAll(allRecords, "\n", "\r"), "CR line endings, which run the records together (3 true coins", false},
		{recordA + recordB[:9], ":2: torn record", false},
	} {
		var out strings.Builder
		if err := Verify(&out, []string{fileWith(t, tc.content)}); (err == nil) != tc.exact {
			t.Errorf("%s: got %v", tc.says, err)
		}
		wantText(t, out.String(), tc.says)
	}
}

func TestUnreadableFileDoesNotStopTheRest(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	var out strings.Builder
	err := Verify(&out, []string{absent, t.TempDir(), fileWith(t, allRecords)})
	if err == nil || err.Error() != "2 files could not be read" {
		t.Errorf("got %v", err)
	}
	wantText(t, out.String(), absent+": cannot be read", "3 good records")
}

func TestStatsCountsEachCoinOnce(t *testing.T) {
	var out strings.Builder
	if err := Stats(&out, []string{fileWith(t, recordB+recordA), fileWith(t, recordA+recordC)}); err != nil {
		t.Fatal(err)
	}
	bar := strings.Repeat("#", 50)
	wantText(t, out.String(), `
value     coins
    0         1  `+bar+`
    5         1  `+bar+`
    7         1  `+bar+`

3 distinct coins, worth 161 of value 0; the best has value 7
`)
}

func TestMergeIntoOneOfItsOwnFiles(t *testing.T) {
	edited := "\ufeff" + strings.ReplaceAll(recordC+recordA+recordB+recordC, "\n", "\r\n")
	into, other := fileWith(t, recordA), fileWith(t, edited)
	for _, says := range []string{"added 2 coins", "added 0 coins"} {
		var out strings.Builder
		if err := Merge(&out, open(t, into), []string{other, into}); err != nil {
			t.Fatal(err)
		}
		wantText(t, out.String(), says)
		wantFile(t, into, recordA+recordC+recordB)
		wantFile(t, other, edited)
	}
}

// FuzzLines checks that nothing on the lines before a record can hide it.
func FuzzLines(f *testing.F) {
	for _, damaged := range damagedLines {
		f.Add(damaged.line)
	}
	f.Fuzz(func(t *testing.T, junk string) {
		content := recordA + junk + "\n" + recordC
		var last line
		for l, err := range lines(strings.NewReader(content)) {
			if err != nil {
				t.Fatal(err)
			}
			last = l
		}
		if last.fault != nil || last.number != strings.Count(content, "\n") || last.coins[0] != coinOf(recordC) {
			t.Errorf("the last line is %+v", last)
		}
	})
}

func BenchmarkVerifyAMillion(b *testing.B) {
	paths := []string{fileWith(b, strings.Repeat(recordA+recordC, 500_000))}
	for b.Loop() {
		if err := Verify(io.Discard, paths); err != nil {
			b.Fatal(err)
		}
	}
}
