package stratum

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/testenv"
	"github.com/lodeminer/lode/kernels/autolykos2"
	"github.com/lodeminer/lode/work"
)

// A vector has the fields that these tests read, of a seal or a target.
type vector struct {
	ID, Kind, Nonce, Message string
	Height                   uint64
	Header                   string `json:"header_hash"`
	Target                   string
	Hash                     string
	FinalHash                string `json:"final_hash"`
	Difficulty               string
}

func TestErgoBlocksCrossTheWire(t *testing.T) {
	blocks := 0
	for _, seal := range testenv.Vectors[vector](t, "autolykos2") {
		if seal.Kind != "seal" || seal.Target == "" {
			continue
		}
		blocks++
		k := miningErgo(t)
		bound, _ := new(big.Int).SetString(seal.Target, 16)
		k.hear(notice("mining.set_extranonce", `["`+seal.Nonce[:4]+`",6]`),
			strings.Replace(ergoJob("1", seal.Height, bound.String()), someHash, seal.Message, 1))
		rest, _ := strconv.ParseUint(seal.Nonce[4:], 16, 64)
		share := shareOf(k.job, rest)
		k.submit(share)
		k.wantParams("mining.submit", fmt.Sprintf(`["wallet.rig1","1",%q,"undefined",%q]`, seal.Nonce[4:], seal.Nonce))
		dataset, _ := autolykos2.Autolykos2.Datasets.Load(t.Context(), k.job.Epoch)
		hash, _ := autolykos2.Autolykos2.Define(share.Template.Message, dataset, share.Nonce)
		if hash.String() != seal.Hash || !k.job.Target.Accepts(hash) {
			t.Errorf("%s: the job's hash is %v, want %s", seal.ID, hash, seal.Hash)
		}
	}
	if blocks == 0 {
		t.Error("the vectors have no block")
	}
}

func TestNiceHashExampleOfConflux(t *testing.T) {
	const id, bound = "0000000086cef644", "0x55e63b88c2000000000000000000000000000000000000000000000000"
	seal := vectorNamed(t, "octopus", "nicehash-example")
	k := miningConflux(t)
	k.hear(fmt.Sprintf(`{"id":0,"jsonrpc":"2.0","method":"mining.notify","params":[%q,"%d","0x%s",%q],"xn":"30"}`, id, seal.Height, seal.Header, bound))
	share := shareOf(k.job, 0x2978da)
	k.submit(share)
	k.wantParams("mining.submit", fmt.Sprintf(`["wallet.rig1",%q,"0x%s","0x%s"]`, id, seal.Nonce, seal.Header))
	if want := "00000055e63b88c1" + strings.Repeat("f", 48); k.job.Epoch.Number != 4 || k.job.Target.String() != want || seal.FinalHash > want {
		t.Errorf("the job is %+v", k.job)
	}
}

func TestLuckyPoolTargetIsWorthItsDifficulty(t *testing.T) {
	record := vectorNamed(t, "quantus", "target-luckypool")
	k := miningQuantus(t)
	k.hear(strings.Replace(quantusNotice(quantusJob("j", someHash)), wideTarget, record.Target, 1))
	if got := fmt.Sprintf("%.0f", k.job.Target.Hashes()); got != record.Difficulty || k.job.Target.String() >= record.Target[:2*len(work.Target{})] {
		t.Errorf("the target %v takes %s hashes, want %s", k.job.Target, got, record.Difficulty)
	}
}

func vectorNamed(t *testing.T, algorithm, id string) vector {
	t.Helper()
	for _, seal := range testenv.Vectors[vector](t, algorithm) {
		if seal.ID == id {
			return seal
		}
	}
	t.Fatalf("the vectors of %s lack %s", algorithm, id)
	return vector{}
}
