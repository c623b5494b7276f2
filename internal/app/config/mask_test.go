package config

import (
	"strings"
	"testing"
)

func TestMaskSecrets(t *testing.T) {
	for line, want := range map[string]string{
		"-a keccak -u pw -p pw -w pw":                       "-a keccak -u pw -p ** -w pw",
		"-qppw --PASS=pw --password pw\r --pool-pass pw":    "-qp** --PASS=** --password **\r --pool-pass **",
		"-O me:pw --api-token pw -pass pw –p pw":            "-O ***** --api-token ** -pass ** –p **",
		"-o stratum+tcp://me:p@w@a:1 -o me@b:2 -ome:pw@c:3": "-o stratum+tcp://me:***@a:1 -o me@b:2 -ome:**@c:3",
		"-P wss://me:pw@a/ws?key=pw -x me:pw@a:1":           "-P wss://me:**@a/ws?****** -x me:**@a:1",
		"-p2 pw --password1=pw -s me:pw@a:1 -P -Opw:pw":     "-p2 ** --password1=** -s me:**@a:1 -P -O*****",
		"-pass=pw -p1=pw -url=me:pw@a:1":                    "-pass=** -p1=** -url=me:**@a:1",
		"-o1 me:pw@b:2 -p1 pw -u1 pw --pass-file pw":        "-o1 me:**@b:2 -p1 ** -u1 pw --pass-file pw",
	} {
		if got := strings.Join(ParseCommandLine(newParser(new(grammar)), strings.Split(line, " ")).Masked, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
