package stratum

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/lodeminer/lode/kernels/progpow"
)

var zanoAddress = "Zx" + strings.Repeat("C3", 47) + "z"

// logInToZanoNode answers a login as Zano's node does. The node reads a difficulty after a
// dash, and takes all the rest for an address or for "miner". It returns the worker's name.
func logInToZanoNode(k *testSession, address string) (worker string) {
	var login struct {
		Params []string
		Worker string
	}
	if err := json.Unmarshal([]byte(k.sent[0]), &login); err != nil {
		k.t.Fatal(err)
	}
	if user, _, _ := strings.Cut(login.Params[0], "-"); user == address || user == "miner" {
		k.answer("eth_submitLogin", "true")
	} else {
		k.reply("eth_submitLogin", refusing(-32000, "can't parse wallet address from username"))
	}
	return login.Worker
}

func TestZanoNodeIsGivenTheWorkerApart(t *testing.T) {
	auditable := "a" + zanoAddress
	for _, c := range []struct{ address, login, worker string }{
		{zanoAddress, zanoAddress, ""},
		{zanoAddress, zanoAddress + ".rig1", "rig1"},
		{zanoAddress, zanoAddress + "-5000000.rig-1", "rig-1"},
		{auditable, auditable + ".rig1", "rig1"},
		{zanoAddress, "miner.rig1", "rig1"},
	} {
		k := newTestSession(t, "stratum1+tcp://"+c.login+"@h:1", progpow.ProgPowZ.Rules)
		if worker := logInToZanoNode(k, c.address); k.end != nil || worker != c.worker {
			t.Fatalf("%s logs in as the worker %q: %v", c.login, worker, k.end)
		}
		k.hear(pushed(someHash, zeroHash, `"0x`+easyTarget+`","0x1f"`))
		k.submit(shareOf(k.job, 7))
		if share := k.sent[len(k.sent)-1]; c.worker != "" && !strings.Contains(share, fmt.Sprintf(`"worker":%q`, c.worker)) {
			t.Errorf("a pool is not told whose share this is: %s", share)
		}
	}
}

func TestOtherLoginsForZanoAreSentWhole(t *testing.T) {
	k := newTestSession(t, "stratum1+tcp://first.last.rig1:x@h:1", progpow.ProgPowZ.Rules)
	k.wantParams("eth_submitLogin", `["first.last.rig1","x"]`)

	k = newTestSession(t, "stratum1+tcp://miner.rig1:x@h:1", ethashRules)
	k.wantParams("eth_submitLogin", `["miner.rig1","x"]`)

	k = newTestSession(t, zanoAddress+".rig1:x@h:1", progpow.ProgPowZ.Rules)
	k.answer("mining.subscribe", `[null,"23fe"]`)
	k.wantParams("mining.authorize", `["`+zanoAddress+`.rig1","x"]`)
}
