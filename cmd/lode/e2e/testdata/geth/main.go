// Geth serves go-ethereum's remote sealer over HTTP getwork, for blocks of
// epoch 0 that it makes up. It is a module of its own so that lode does not
// depend on go-ethereum.
//
//	geth HOST:PORT
//
// It prints "sealed" and the height for each solution that the sealer accepts.
package main

import (
	"fmt"
	"log"
	"math/big"
	"net/http"
	"os"

	"github.com/ethereum/go-ethereum/consensus/ethash"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/rpc"
)

// difficulty is the hashes that a block takes: few, for a miner with no dataset.
const difficulty = 400

func main() {
	engine := ethash.New(ethash.Config{CachesInMem: 1, DatasetsInMem: 1}, nil, false)
	engine.SetThreads(-1) // it must not mine the blocks itself
	go makeBlocks(engine)

	server := rpc.NewServer()
	for _, api := range engine.APIs(nil) {
		if err := server.RegisterName(api.Namespace, api.Service); err != nil {
			log.Fatal(err)
		}
	}
	log.Fatal(http.ListenAndServe(os.Args[1], server))
}

// makeBlocks offers a new block whenever the last has been sealed.
func makeBlocks(engine *ethash.Ethash) {
	sealed := make(chan *types.Block, 1024) // the sealer refuses what it cannot hand over at once
	for height := int64(1); ; height++ {
		header := &types.Header{Number: big.NewInt(height), Difficulty: big.NewInt(difficulty)}
		if err := engine.Seal(nil, types.NewBlockWithHeader(header), sealed, nil); err != nil {
			log.Fatal(err)
		}
		for block := range sealed {
			fmt.Println("sealed", block.Number())
			if block.Number().Int64() == height {
				break
			}
		}
	}
}
