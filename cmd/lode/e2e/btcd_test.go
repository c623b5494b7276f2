//go:build interop

package e2e

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/testenv/harness"
)

const (
	// The P2WSH of the script 51, which anyone can spend with no signature.
	openAddress = "bcrt1qft5p2uhsdcdc3l2ua4ap5qqfg4pjaqlp250x7us7a8qqhrxrxfsqseac85"
	openScript  = "00204ae81572f06e1b88fd5ced7a1a000945432e83e1551e6f721ee9c00b8cc33260"
	fee         = 20_000
	rpcPassword = "the-nodes-password"
)

// A btcd is a node on regtest, where half of all hashes are blocks.
type btcd struct {
	t          *testing.T
	addr, home string
	*harness.Process
}

func startBtcd(t *testing.T, program string, flags ...string) btcd {
	t.Helper()
	n := btcd{t: t, addr: harness.FreeAddr(t), home: t.TempDir()}
	n.Process = harness.Start(t, "env", append([]string{"HOME=" + n.home, program,
		"--regtest", "--configfile=/dev/null", "--datadir=" + n.home, "--logdir=" + n.home, "--nolisten", "--nodnsseed",
		"--rpclisten=" + n.addr, "--rpcuser=rpc", "--rpcpass=" + rpcPassword}, flags...)...)
	n.Await("RPC server listening")
	return n
}

func (n btcd) mine(scheme string, flags ...string) *harness.Miner {
	n.t.Helper()
	return harness.Mine(n.t, slices.Concat([]string{"-a", "sha256d", "-o", scheme + n.addr, "-u", "rpc", "-p", rpcPassword}, oneThread, flags)...)
}

func ask[Result any](n btcd, method string, params ...any) Result {
	n.t.Helper()
	body, _ := json.Marshal(map[string]any{"jsonrpc": "1.0", "id": 1, "method": method, "params": params})
	response, err := http.Post("http://rpc:"+rpcPassword+"@"+n.addr, "application/json", bytes.NewReader(body))
	if err != nil {
		n.t.Fatal(err)
	}
	defer response.Body.Close()
	var answer struct {
		Result Result
		Error  *struct{ Message string }
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || answer.Error != nil {
		n.t.Fatalf("%s: %v %v", method, err, answer.Error)
	}
	return answer.Result
}

// withoutSubmitblock returns the URL of a proxy that answers that call with 403.
func (n btcd) withoutSubmitblock() string {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: n.addr})
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte(`"submitblock"`)) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.SetBasicAuth("rpc", rpcPassword)
		proxy.ServeHTTP(w, r)
	}))
	n.t.Cleanup(server.Close)
	return server.URL
}

type btcdTransaction struct {
	Txid string
	Vin  []struct{ Coinbase string }
	Vout []struct {
		Value        float64
		ScriptPubKey struct{ Hex string }
	}
}

func (n btcd) transactions(height int) []btcdTransaction {
	n.t.Helper()
	return ask[struct{ RawTx []btcdTransaction }](n, "getblock", ask[string](n, "getblockhash", height), 2).RawTx
}

// spend sends a segwit transaction that moves an open output on, and returns its ID.
func (n btcd) spend(txid string, value uint64) string {
	n.t.Helper()
	spent, _ := hex.DecodeString(txid)
	slices.Reverse(spent)
	const form = "02000000" + "0001" + "01%x00000000" + "00" + "ffffffff" + "01%x22" + openScript + "010151" + "00000000"
	return ask[string](n, "sendrawtransaction", fmt.Sprintf(form, spent, binary.LittleEndian.AppendUint64(nil, value-fee)))
}

// wantPaid checks that each block gives all of its reward to a script, and
// returns how many other transactions they hold.
func (n btcd) wantPaid(blocks int, script, signature string) (others int) {
	n.t.Helper()
	for height := 1; height <= blocks; height++ {
		const subsidy, halving = 50e8, 150
		list := n.transactions(height)
		reward, paid := int64(subsidy)>>(height/halving)+fee*int64(len(list)-1), list[0].Vout[0]
		if paid.ScriptPubKey.Hex != script || int64(math.Round(paid.Value*1e8)) != reward ||
			!strings.HasSuffix(list[0].Vin[0].Coinbase, hex.EncodeToString([]byte(signature))) {
			n.t.Errorf("block %d has the coinbase %+v, want %d to %s", height, list[0], reward, script)
		}
		others += len(list) - 1
	}
	return others
}

func awaitBlocks(m *harness.Miner, count int) {
	m.Until("accepted blocks", func() bool { return m.Metrics().Sum("lode_node_blocks_total", `result="accepted"`) >= float64(count) })
}

func TestBtcd(t *testing.T) {
	program := filepath.Join(install(t, "btcd", "go", "build", "-o", "btcd", "github.com/btcsuite/btcd"), "btcd")

	t.Run("takes every block", func(t *testing.T) {
		n, folder := startBtcd(t, program, "--notls"), t.TempDir()
		m := n.mine("http://", "--coinbase-addr", openAddress, "--coinbase-sig", "/lode/", "--block-dir", folder, "-w", "rig", "--api-token", token)
		awaitBlocks(m, 105) // the first rewards can be spent after 100
		const spends = 6
		for height := 1; height <= spends/2; height++ {
			n.spend(n.spend(n.transactions(height)[0].Txid, 50e8), 50e8-fee)
		}
		awaitBlocks(m, max(130, ask[int](n, "getblockcount")+3))
		metrics := settle(t, m)
		blocks := ask[int](n, "getblockcount")
		m.Until("a busy disk to take the flood of blocks", func() bool {
			saved, _ := filepath.Glob(filepath.Join(folder, "*.hex"))
			return len(saved) >= blocks
		})
		m.Stop()

		if others := n.wantPaid(blocks, openScript, "/lode/"); others != spends {
			t.Errorf("the blocks hold %d transactions, want %d", others, spends)
		}
		saved, _ := os.ReadDir(folder)
		if found := int(metrics.Sum("lode_node_blocks_found_total")); found != blocks || len(saved) != blocks || metrics.Shares("accepted") != blocks ||
			int(metrics.Sum("lode_node_blocks_total")) != blocks || int(metrics.Sum("lode_node_height")) != blocks+1 {
			t.Errorf("the chain has %d blocks, lode found %d and saved %d:\n%s", blocks, found, len(saved), metrics)
		}
		wantNoWaste(t, metrics)
		if log := m.Output(); strings.Contains(log, "problem") || strings.Contains(log, rpcPassword) || metrics.Sum("lode_pool_reconnects_total") > 0 {
			t.Error("the flood upset lode, or it showed the password")
		}
		t.Logf("%d blocks, and %d finds on parents that were solved", blocks, metrics.Shares("stale"))
	})

	t.Run("pays base58 addresses, by polling", func(t *testing.T) {
		for address, script := range map[string]string{
			"mipcBbFg9gMiCh81Kj8tqqdgoZub1ZJRfn":  "76a914243f1394f44554f4ce3fd68649c19adc483ce92488ac",
			"2MzQwSSnBHWHqSAqtTVQ6v47XtaisrJa1Vc": "a9144e9f39ca4688ff102128ea4ccda34105324305b087",
		} {
			n := startBtcd(t, program, "--notls")
			awaitBlocks(n.mine("http://", "--coinbase-addr", address, "--no-longpoll"), 3)
			n.wantPaid(3, script, "")
		}
	})

	t.Run("gets no block for another network's address", func(t *testing.T) {
		n := startBtcd(t, program, "--notls")
		n.mine("http://", "--coinbase-addr", "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4").AwaitProblem(status.NodeAddressRefused, "is of another network")
		if blocks := ask[int](n, "getblockcount"); blocks != 0 {
			t.Errorf("%d blocks", blocks)
		}
	})

	t.Run("takes by hand the block that a run could neither send nor save", func(t *testing.T) {
		n, file := startBtcd(t, program, "--notls"), filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(file, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		m := harness.MineWith(t, func(cmd *exec.Cmd) { cmd.Dir = t.TempDir() }, slices.Concat(oneThread, []string{
			"-a", "sha256d", "-o", n.withoutSubmitblock(), "--coinbase-addr", openAddress, "--block-dir", filepath.Join(file, "blocks"), harness.JSONLog,
		})...)
		spare := fmt.Sprint(m.AwaitRecord("block saved", 1)["file"])
		m.Await("takes no blocks")
		m.Signal(os.Interrupt)
		code, logged := m.Wait(), fmt.Sprint(m.AwaitRecord("block not saved, so copy it from here", 1)["block_hex"])
		if saved, _ := os.ReadFile(spare); code != 1 || string(saved) != logged+"\n" {
			t.Errorf("exit code %d, and %s has %q", code, spare, saved)
		}
		ask[any](n, "submitblock", logged)
		n.wantPaid(1, openScript, "")
	})

	t.Run("gets the blocks that another node forbids", func(t *testing.T) {
		n := startBtcd(t, program, "--notls")
		m := harness.Mine(t, slices.Concat(oneThread, []string{"-a", "sha256d", "--coinbase-addr", openAddress, "--block-dir", t.TempDir(),
			"-o", n.withoutSubmitblock(), "-o", "http://rpc:" + rpcPassword + "@" + n.addr})...)
		awaitBlocks(m, 3)
		m.Await("takes no blocks(?s).*mining +pool=http://" + n.addr)
		n.wantPaid(3, openScript, "")
	})

	t.Run("is reached over TLS once its certificate is pinned", func(t *testing.T) {
		n := startBtcd(t, program)
		pin := n.mine("https://", "--coinbase-addr", openAddress).AwaitProblem(status.PoolDown, `node's TLS certificate was refused.*--tls-fingerprint (\w{64})`)[1]
		awaitBlocks(n.mine("https://", "--coinbase-addr", openAddress, "--tls-fingerprint", pin), 3)
	})
}
