package stratum

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"golang.org/x/net/proxy"
)

// systemDialer notices within 15 s that a quiet pool's machine or route is gone.
var systemDialer = net.Dialer{KeepAliveConfig: net.KeepAliveConfig{
	Enable: true, Idle: 4 * time.Second, Interval: 2 * time.Second, Count: 5,
}}

// openStream returns a stream to the pool. Each Write is one message, and Close
// unblocks both Read and Write at once.
func (c *Client) openStream(ctx context.Context) (io.ReadWriteCloser, error) {
	// The dialer needs a real deadline, to divide among a host's addresses, and
	// that runs on while the process is frozen. Such a failure gets one more try.
	stopWatching := watchForFreeze()
	stream, err := c.tryOpenStream(ctx)
	if frozen := stopWatching(); frozen && err != nil && ctx.Err() == nil {
		return c.tryOpenStream(ctx)
	}
	return stream, err
}

func (c *Client) tryOpenStream(ctx context.Context) (io.ReadWriteCloser, error) {
	ctx, cancel := context.WithTimeout(ctx, c.options.ResponseTimeout)
	defer cancel()
	socket, err := c.dial(ctx, c.address)
	if err != nil {
		return nil, err
	}
	switch c.pool.scheme.carrier {
	case webSocket:
		return c.openWebSocket(ctx, socket)
	case httpPost:
		return c.openHTTP(socket), nil
	}
	return socket, nil
}

// dial connects through the proxy and inside TLS, if the pool has those.
func (c *Client) dial(ctx context.Context, address string) (net.Conn, error) {
	var dialer proxy.ContextDialer = dialFunc(c.options.Dial)
	route := ""
	if c.pool.Proxy != nil {
		through, err := proxy.FromURL(c.pool.Proxy, dialFunc(c.options.Dial))
		if err != nil {
			return nil, err
		}
		dialer, route = through.(proxy.ContextDialer), " through the proxy "+c.pool.Proxy.Host
	}
	socket, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot connect%s: %w", route, rootCause(err))
	}
	if !c.pool.scheme.tls {
		return socket, nil
	}
	host, _, _ := net.SplitHostPort(address)
	secure := tls.Client(socket, c.pool.tlsConfig(host))
	if err := secure.HandshakeContext(ctx); err != nil {
		socket.Close()
		return nil, explainTLS(err)
	}
	return abruptTLS{secure}, nil
}

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

func (d dialFunc) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return d(ctx, network, address)
}

func (d dialFunc) Dial(network, address string) (net.Conn, error) {
	return d(context.Background(), network, address)
}

// abruptTLS closes without close_notify, which a stalled pool would hold up for 5 s.
type abruptTLS struct{ *tls.Conn }

func (c abruptTLS) Close() error { return c.NetConn().Close() }

var errWrongPin = errors.New("the pool's TLS certificate is not the pinned one")

func (p Pool) tlsConfig(host string) *tls.Config {
	config := &tls.Config{ServerName: host, InsecureSkipVerify: p.Insecure || len(p.Fingerprint) > 0}
	if len(p.Fingerprint) > 0 {
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if seen := sha256.Sum256(state.PeerCertificates[0].Raw); !bytes.Equal(seen[:], p.Fingerprint) {
				return fmt.Errorf("%w; if the pool has changed it, and you trust the new one, use --tls-fingerprint %x", errWrongPin, seen)
			}
			return nil
		}
	}
	return config
}

func explainTLS(err error) error {
	if refused, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the pool's TLS certificate was refused (%.200q); if you trust it, use --tls-fingerprint %x",
			refused.Err.Error(), sha256.Sum256(refused.UnverifiedCertificates[0].Raw))
	}
	if errors.Is(err, errWrongPin) {
		return err
	}
	return fmt.Errorf("the TLS handshake failed (%w); if this is not a TLS port, use stratum+tcp://", rootCause(err))
}

// rootCause strips an error of the port numbers and system calls that would make
// each repeat of it look new.
func rootCause(err error) error {
	op, inOp := errors.AsType[*net.OpError](err)
	call, inCall := errors.AsType[*os.SyscallError](err)
	switch {
	case inOp && op.Err != nil:
		return rootCause(op.Err)
	case inCall:
		return call.Err
	case errors.Is(err, context.DeadlineExceeded):
		return os.ErrDeadlineExceeded
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errHungUp
	}
	return err
}
