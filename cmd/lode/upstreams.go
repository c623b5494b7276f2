package main

import (
	"cmp"

	"github.com/lodeminer/lode/internal/app/catalog"
	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/source/node"
	"github.com/lodeminer/lode/kernels"
)

// upstreams returns failover's list of pools and nodes.
func upstreams(spec *kernels.Spec, targets []config.Target) (list []failover.Upstream) {
	for _, t := range targets {
		if !t.Node {
			list = append(list, failover.Stratum(t.Pool)...)
			continue
		}
		list = append(list, node.Node{
			Spec: spec, Catalog: catalog.Algorithms,
			URL: t.String(), User: t.User, Password: t.Password, Cookie: t.Settings.RPCCookie,
			Fingerprint: t.Fingerprint, Insecure: t.Insecure, Proxy: t.Proxy,
			Address: t.Settings.CoinbaseAddr, Signature: t.Settings.CoinbaseSig, NoLongPoll: t.Settings.NoLongpoll,
			Folder: cmp.Or(t.Settings.BlockDir, node.DefaultFolder),
		})
	}
	return list
}
