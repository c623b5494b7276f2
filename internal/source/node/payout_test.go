package node

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/address/v2/base58"
	"golang.org/x/crypto/sha3"

	"github.com/lodeminer/lode/internal/app/catalog"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/work"
)

func keccak256(data []byte) [32]byte {
	hasher := sha3.NewLegacyKeccak256()
	hasher.Write(data)
	return [32]byte(hasher.Sum(nil))
}

func base58Address(version byte, checksum func([]byte) [32]byte) string {
	payload := append([]byte{version}, unhex(digest)...)
	sum := checksum(payload)
	return base58.Encode(append(payload, sum[:4]...))
}

func wantScript(t *testing.T, address string, script []byte, err error, want string) {
	t.Helper()
	if err == nil {
		err = checkSpendable(script)
	}
	if err == nil && hex.EncodeToString(script) != want || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s gives %x, %v; want %s", address, script, err, want)
	}
}

func TestBase58Addresses(t *testing.T) {
	const scriptScript = "a914" + digest + "87"
	usual := func(version byte) string { return base58Address(version, work.DoubleSHA256) }
	for _, c := range []struct {
		address, algorithm string
		isScript           *bool
		want               string
	}{
		{"mipcBbFg9gMiCh81Kj8tqqdgoZub1ZJRfn", "sha256d", new(false), "76a914243f1394f44554f4ce3fd68649c19adc483ce92488ac"},
		{usual(0), "sha256d", nil, keyScript},
		{usual(196), "sha256d", new(true), scriptScript},
		{usual(50), "sha256d", new(true), scriptScript},
		{usual(48), "sha256d", new(false), keyScript},
		{usual(50), "sha256d", nil, "ambiguous"},
		{usual(5), "sha256d", nil, "ambiguous"},
		{usual(5), "sha256d", new(false), "ambiguous"},
		{usual(0), "sha256d", new(true), "ambiguous"},
		{usual(0), "shavite3", nil, keyScript},
		{usual(196), "shavite3", nil, scriptScript},
		{usual(28), "keccakc", nil, keyScript},
		{usual(35), "keccakc", new(true), scriptScript},
		{base58Address(110, keccak256), "keccak", nil, keyScript},
		{base58Address(127, keccak256), "keccak", nil, keyScript},
		{base58Address(112, keccak256), "keccak", nil, scriptScript},
		{base58Address(130, keccak256), "keccak", nil, scriptScript},
		{base58Address(5, keccak256), "keccak", nil, "ambiguous"},
		{base58Address(110, keccak256), "keccakc", new(false), "Maxcoin, which is mined with -a keccak"},
		// The example in Maxcoin's own wallet.
		{"mXAdbKFo1vu3Svqt4fWMyZM6jQTMuBR4RG", "sha256d", nil, "Maxcoin"},
		{usual(110), "keccak", nil, "checksum"},
		{"mipcBbFg9gMiCh81Kj8tqqdgoZub1ZJRfm", "sha256d", new(false), "checksum"},
		{"0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798", "sha256d", new(false), "no format"},
	} {
		script, err := base58Script(c.address, catalog.Find(c.algorithm), catalog.Algorithms, c.isScript)
		wantScript(t, c.address, script, err, c.want)
	}
}

// The addresses are from BIP 173 and 350.
func TestSegwitAddresses(t *testing.T) {
	for _, c := range []struct{ address, chain, want string }{
		{"BC1QW508D6QEJXTDG4Y5R3ZARVARY0C5XW7KV8F3T4", "mainnet", "0014" + digest},
		{"tb1qrp33g0q5c5txsp9arysrx4k6zdkfs4nce4xj0gdcccefvpysxf3q0sl5k7", "testnet4", "00201863143c14c5166804bd19203356da136c985678cd4d27a1b8c6329604903262"},
		{"bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqzk5jj0", "mainnet", "512079be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798"},
		{"bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4", "regtest", "of another network"},
		{"bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4", "", "may be of another network"},
		{"bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqh2y7hd", "mainnet", "not a valid"},
		{"bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kemeawh", "mainnet", "not a valid"},
		{"bc1gmk9yu", "mainnet", "not a valid"},
		{"bc1zw508d6qejxtdg4y5r3zarvaryvaxxpcs", "mainnet", "does not protect"},
	} {
		script, err := segwitScript(c.address, c.chain)
		wantScript(t, c.address, script, err, c.want)
	}
}

func TestTheNodesScriptMustBeAbleToHoldAReward(t *testing.T) {
	for script, want := range map[string]string{"6a00": "cannot hold", "51024e73": "does not protect", "0g": "not hex"} {
		withRig(t, knots, func(r *rig, n *standIn) {
			n.script = script
			r.start()
			r.wantRefusal(status.NodeAddressRefused, want)
		})
	}
}

func TestBtcdsWordOnASegwitAddressIsNotEnough(t *testing.T) {
	withRig(t, btcd, func(r *rig, _ *standIn) {
		r.settings.Address = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"
		r.start()
		r.wantRefusal(status.NodeAddressRefused, "the node is on regtest")
	})
}
