package stratum

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/lodeminer/lode/kernels/progpow"
)

var zanoAddress = "Zx" + strings.Repeat("C3", 47) + "z"

func zanoSession(t *testing.T, login string) *testSession {
	return newTestSession(t, "stratum1+tcp://"+login+":x@h:1", progpow.ProgPowZ.Rules)
}

// lastLogin returns the user and the worker member of a session's last login.
func lastLogin(k *testSession) (user, worker string) {
	for _, line := range k.sent {
		var r struct {
			Method, Worker string
			Params         []string
		}
		if json.Unmarshal([]byte(line), &r) == nil && r.Method == ethLoginMethod {
			user, worker = r.Params[0], r.Worker
		}
	}
	return user, worker
}

// logInToZanoNode answers logins as Zano's node does. The node reads a difficulty after a
// dash, and says nothing if that is no number. It takes the rest for an address or for "miner".
func logInToZanoNode(k *testSession, address string) (refusals int) {
	for try := 0; try < 3 && k.isPending(ethLoginMethod); try++ {
		login, _ := lastLogin(k)
		switch user, difficulty, dashed := strings.Cut(login, "-"); {
		case dashed && strings.IndexAny(difficulty, "0123456789") != 0:
			k.wait(zanoSilence)
		case user == address || user == "miner":
			k.answer(ethLoginMethod, "true")
		default:
			refusals++
			k.reply(ethLoginMethod, refusing(-32000, "can't parse wallet address from username: "+user+"."))
		}
	}
	return refusals
}

func TestZanoNodeIsGivenTheWorkerApart(t *testing.T) {
	auditable := "a" + zanoAddress
	for _, c := range []struct {
		address, login, worker string
		refusals               int
	}{
		{zanoAddress, zanoAddress, "", 0},
		{zanoAddress, zanoAddress + ".rig1", "rig1", 1},
		{zanoAddress, zanoAddress + ".rig-1", "rig-1", 1},
		{zanoAddress, zanoAddress + ".gpu-rig", "gpu-rig", 0},
		{zanoAddress, zanoAddress + "-5000000.rig1", "", 0},
		{auditable, auditable + ".rig1", "rig1", 1},
		{zanoAddress, "miner.rig1", "rig1", 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			k := zanoSession(t, c.login)
			refusals := logInToZanoNode(k, c.address)
			if _, worker := lastLogin(k); k.loggedIn.IsZero() || worker != c.worker || refusals != c.refusals {
				t.Fatalf("%s logs in as the worker %q after %d refusals: %v", c.login, worker, refusals, k.end)
			}
			again := testSessionIn(t, k.Client, k.recorder, k.session.dialect)
			if refusals = logInToZanoNode(again, c.address); again.loggedIn.IsZero() || refusals > 0 {
				t.Errorf("%s is refused %d times on the next connection: %v", c.login, refusals, again.end)
			}
		})
	}
}

func TestZanoNodeRefusesABadAddress(t *testing.T) {
	k := zanoSession(t, zanoAddress+"typo.rig1")
	logInToZanoNode(k, zanoAddress)
	wantError(t, k.end, ErrLogin.Error(), "parse wallet address")
}

// Miningcore reads the worker's name from the login alone.
func TestZanoPoolIsSentTheLoginWholeAndOnce(t *testing.T) {
	for _, login := range []string{zanoAddress + ".rig1", zanoAddress + ".gpu-rig", "first.last.rig1"} {
		for _, members := range []string{`"result":true`, refusing(-1, "invalid login")} {
			synctest.Test(t, func(t *testing.T) {
				k := zanoSession(t, login)
				k.reply(ethLoginMethod, members)
				k.wait(2 * zanoSilence)
				k.wantParams(ethLoginMethod, `["`+login+`","x"]`)
			})
		}
	}
}

func TestMinerIsAnOrdinaryUserForEthash(t *testing.T) {
	k := newTestSession(t, "stratum1+tcp://miner.rig1:x@h:1", ethashRules)
	k.wantParams(ethLoginMethod, `["miner.rig1","x"]`)
}
