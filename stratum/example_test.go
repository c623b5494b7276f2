package stratum_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"strings"

	"github.com/lodeminer/lode/kernels/sha256d"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

// A miner is the least that a client needs of a [stratum.Handler].
type miner struct {
	*work.Manager
	verdicts chan stratum.Verdict
}

func (m miner) Work(job *work.Job, _ string)  { m.Set(job) }
func (m miner) Judge(verdict stratum.Verdict) { m.verdicts <- verdict }
func (miner) Hashrate() float64               { return 0 }

// findShare searches with the algorithm's plain definition, which is slow.
// Package backends has the fast ways.
func (m miner) findShare() work.Share {
	for {
		job, current := m.Job()
		batch, ok := m.Take(job, 1024)
		if !ok {
			<-current.Done() // wait for a job
			continue
		}
		for nonce := batch.Nonces.Start; batch.Nonces.Contains(nonce); nonce++ {
			if hash, proof := sha256d.SHA256d.Define(batch.Template.Message, nil, nonce); job.Target.Accepts(hash) {
				return work.Share{Template: batch.Template, Nonce: nonce, Hash: hash, Proof: proof}
			}
		}
	}
}

// This mines one share, from the pool's URL to the pool's answer.
func Example() {
	pool, err := stratum.ParseURL("stratum+tcp://wallet.rig1:x@" + startPool())
	if err != nil {
		panic(err)
	}
	m := miner{work.NewManager(), make(chan stratum.Verdict, 1)}
	client, err := stratum.NewClient(pool, stratum.Options{Rules: sha256d.SHA256d.Rules}, m)
	if err != nil {
		panic(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- client.Run(ctx, 1) }()

	client.Submit(ctx, m.findShare())
	verdict := <-m.verdicts
	fmt.Println("a share of job", verdict.Share.Template.Job.ID, "was", verdict.Outcome)
	stop()
	fmt.Println(<-ended)
	// Output:
	// a share of job 4f was accepted
	// context canceled
}

// startPool serves one miner on loopback. It gives one easy job, and accepts
// whatever it is sent.
func startPool() (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	go func() {
		defer listener.Close()
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		var request struct {
			ID     int
			Method string
		}
		for requests := json.NewDecoder(conn); requests.Decode(&request) == nil; {
			if request.Method != "mining.subscribe" {
				fmt.Fprintf(conn, `{"id":%d,"result":true}`+"\n", request.ID)
				continue
			}
			fmt.Fprintf(conn, `{"id":%d,"result":[[],"08000002",4]}`+"\n", request.ID)
			fmt.Fprintln(conn, `{"method":"mining.set_difficulty","params":[0.000001]}`)
			fmt.Fprintf(conn, `{"method":"mining.notify","params":["4f",%q,"01","02",[],"20000000","1b0404cb","6b2e9d3a",true]}`+"\n",
				strings.Repeat("00", 32))
		}
	}()
	return listener.Addr().String()
}
