package legacyapi

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/lodeminer/lode/internal/status"
)

type rpcReply struct {
	ID      json.RawMessage `json:"id"`
	Version string          `json:"jsonrpc"`
	Result  []string        `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

const codeMethodNotFound = -32601

func ethminerReply(id json.RawMessage, method string, s status.Snapshot) rpcReply {
	reply := rpcReply{ID: id, Version: "2.0"}
	if method == "miner_getstat1" {
		reply.Result = ethminerStats(s)
	} else {
		reply.Error = &rpcError{codeMethodNotFound, "lode answers only miner_getstat1"}
	}
	return reply
}

func ethminerStats(s status.Snapshot) []string {
	var rates, secondRates, sensors []string
	for _, device := range s.Devices {
		rates = append(rates, fmt.Sprintf("%.0f", device.Hashrate/1e3))
		secondRates = append(secondRates, "off")
		sensors = append(sensors, fmt.Sprintf("%d;%d", reading(device.Sensors.Celsius, 1), reading(device.Sensors.Fan, 100)))
	}
	var switches uint64
	for _, pool := range s.Pools {
		switches += pool.Reconnects
	}
	total := s.Total()
	return []string{
		"lode-" + s.Version,
		fmt.Sprint(int(s.Uptime().Minutes())),
		fmt.Sprintf("%.0f;%d;%d", total.Hashrate/1e3, total.Shares[status.Accepted], total.Shares[status.Rejected]),
		strings.Join(rates, ";"),
		"0;0;0", // this and the next are for a second coin
		strings.Join(secondRates, ";"),
		strings.Join(sensors, ";"),
		hostPort(s.CurrentPool()),
		fmt.Sprintf("%d;%d;0;0", total.Shares[status.Invalid], switches),
	}
}

func hostPort(pool status.Pool) string {
	if address, err := url.Parse(pool.URL); err == nil && address.Host != "" {
		return address.Host
	}
	return pool.URL
}
