package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/app/web"
	"github.com/lodeminer/lode/kernels"
)

// checkServers refuses settings with which the servers could start on no machine.
func checkServers(flags config.Monitoring) error {
	listen := cmp.Or(flags.Listen, defaultListen)
	if clash(listen, flags.APIBind) {
		return config.Wrong("api-bind", fmt.Errorf("--api-bind %s and --listen %s are one port: give each its own, or --listen 0", flags.APIBind, listen))
	}
	return config.Wrong("allow-host", web.CheckAllowedHosts(flags.AllowHost))
}

// clash reports whether two servers could not both have their addresses.
func clash(a, b config.Address) bool {
	hostA, portA := splitAddress(a)
	hostB, portB := splitAddress(b)
	everywhere := func(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }
	return portA != 0 && portA == portB && (hostA == hostB || everywhere(hostA) || everywhere(hostB))
}

// splitAddress gives port 0 for a server that is off or takes any free port.
func splitAddress(address config.Address) (host string, port int) {
	host, digits, _ := net.SplitHostPort(string(address))
	if host == "localhost" {
		host = "127.0.0.1"
	}
	port, _ = strconv.Atoi(digits)
	return host, port
}

// foreseeStart finds what would stop a start on this machine as it is now. It
// creates no file and takes no port, since a miner may be running.
func foreseeStart(flags *config.Miner, spec *kernels.Spec) error {
	if spec.Rules.Family.Traits().Minted {
		if err := checkWritable(flags.Vault); err != nil {
			return config.Wrong("vault", fmt.Errorf("cannot write to the vault %q: %w", flags.Vault, err))
		}
	}
	return cmp.Or(checkOwnAddress("listen", flags.Listen), checkOwnAddress("api-bind", flags.APIBind))
}

// checkWritable fails unless a file can be written to or created.
func checkWritable(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	switch {
	case err == nil:
		return file.Close()
	case errors.Is(err, fs.ErrNotExist) && path != "":
		return checkFolder(filepath.Dir(path))
	}
	return err
}

// checkOwnAddress refuses an IP address that is another machine's.
func checkOwnAddress(flag string, address config.Address) error {
	host, _ := splitAddress(address)
	ip := net.ParseIP(host)
	if !ip.IsGlobalUnicast() {
		return nil
	}
	own, err := net.InterfaceAddrs() // A sandbox may forbid this, and then nothing is known.
	if err != nil || slices.ContainsFunc(own, func(a net.Addr) bool { network, ok := a.(*net.IPNet); return ok && network.IP.Equal(ip) }) {
		return nil
	}
	return config.Wrong(flag, fmt.Errorf("--%s: %s is not an address of this machine; give one that is, or 0.0.0.0 for all", flag, host))
}
