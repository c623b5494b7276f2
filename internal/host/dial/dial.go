// Package dial connects to a pool or a node, through a proxy and inside TLS if
// it has those, and says plainly why that failed.
package dial

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"time"

	"golang.org/x/net/proxy"
)

// System notices within 15 s that a quiet server's machine or route is gone.
var System = net.Dialer{KeepAliveConfig: net.KeepAliveConfig{
	Enable: true, Idle: 4 * time.Second, Interval: 2 * time.Second, Count: 5,
}}

// A Func opens TCP connections.
type Func func(ctx context.Context, network, address string) (net.Conn, error)

// DialContext implements [proxy.ContextDialer].
func (f Func) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return f(ctx, network, address)
}

// Dial implements [proxy.Dialer].
func (f Func) Dial(network, address string) (net.Conn, error) {
	return f(context.Background(), network, address)
}

// A Route says how a server is reached.
type Route struct {
	Dial        Func
	Proxy       *url.URL // SOCKS5, which also resolves names
	TLS         bool
	Fingerprint []byte // pins the certificate, in place of the usual checks
	Insecure    bool   // takes any certificate

	// These are for messages.
	Server      string // such as "pool"
	PlainScheme string // what a URL without TLS begins with
	HungUp      error  // stands for an early end of the stream
}

// Open connects to an address.
func (r Route) Open(ctx context.Context, address string) (net.Conn, error) {
	var dialer proxy.ContextDialer = r.Dial
	via := ""
	if r.Proxy != nil {
		through, err := proxy.FromURL(r.Proxy, r.Dial)
		if err != nil {
			return nil, err
		}
		dialer, via = through.(proxy.ContextDialer), " through the proxy "+r.Proxy.Host
	}
	socket, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot connect%s: %w", via, RootCause(err, r.HungUp))
	}
	if !r.TLS {
		return socket, nil
	}
	host, _, _ := net.SplitHostPort(address)
	secure := tls.Client(socket, r.tlsConfig(host))
	if err := secure.HandshakeContext(ctx); err != nil {
		socket.Close()
		return nil, r.explainTLS(err)
	}
	return abruptTLS{secure}, nil
}

// abruptTLS closes without close_notify, which a stalled server would hold up for 5 s.
type abruptTLS struct{ *tls.Conn }

func (c abruptTLS) Close() error { return c.NetConn().Close() }

var errWrongPin = errors.New("TLS certificate is not the pinned one")

func (r Route) tlsConfig(host string) *tls.Config {
	config := &tls.Config{ServerName: host, InsecureSkipVerify: r.Insecure || len(r.Fingerprint) > 0}
	if len(r.Fingerprint) > 0 {
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if seen := sha256.Sum256(state.PeerCertificates[0].Raw); !bytes.Equal(seen[:], r.Fingerprint) {
				return fmt.Errorf("the %s's %w; if the %[1]s has changed it, and you trust the new one, use --tls-fingerprint %[3]x",
					r.Server, errWrongPin, seen)
			}
			return nil
		}
	}
	return config
}

func (r Route) explainTLS(err error) error {
	if refused, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the %s's TLS certificate was refused (%.200q); if you trust it, use --tls-fingerprint %x",
			r.Server, refused.Err.Error(), sha256.Sum256(refused.UnverifiedCertificates[0].Raw))
	}
	if errors.Is(err, errWrongPin) {
		return err
	}
	return fmt.Errorf("the TLS handshake failed (%w); if this is not a TLS port, use %s", RootCause(err, r.HungUp), r.PlainScheme)
}

// RootCause strips an error of the port numbers and system calls that would make
// each repeat of it look new. It gives hungUp for the end of a stream.
func RootCause(err, hungUp error) error {
	op, inOp := errors.AsType[*net.OpError](err)
	call, inCall := errors.AsType[*os.SyscallError](err)
	switch {
	case inOp && op.Err != nil:
		return RootCause(op.Err, hungUp)
	case inCall:
		return call.Err
	case errors.Is(err, context.DeadlineExceeded):
		return os.ErrDeadlineExceeded
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return hungUp
	}
	return err
}
