package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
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

// checkVault fails if a start could not open the vault. It creates no file.
func checkVault(flags config.Coins, spec *kernels.Spec) error {
	if !spec.Rules.Minted {
		return nil
	}
	if err := checkWritable(flags.Vault); err != nil {
		return config.Wrong("vault", fmt.Errorf("cannot write to the vault %q: %w", flags.Vault, err))
	}
	return nil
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
