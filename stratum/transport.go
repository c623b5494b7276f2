package stratum

import (
	"context"
	"io"
	"net"

	"github.com/lodeminer/lode/internal/host/dial"
	"github.com/lodeminer/lode/internal/host/freeze"
)

// openStream returns a stream to the pool. Each Write is one message, and Close
// unblocks both Read and Write at once.
func (c *Client) openStream(ctx context.Context) (stream io.ReadWriteCloser, err error) {
	// The dialer needs a real deadline, and that runs on while the process is frozen.
	// Such a failure gets one more try.
	frozen := freeze.During(func() { stream, err = c.tryOpenStream(ctx) })
	if frozen && err != nil && ctx.Err() == nil {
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

// dial connects through the proxy and inside TLS, if the pool's settings ask for them.
func (c *Client) dial(ctx context.Context, address string) (net.Conn, error) {
	return dial.Route{
		Dial: c.options.Dial, Proxy: c.pool.Proxy, TLS: c.pool.scheme.tls, Fingerprint: c.pool.Fingerprint, Insecure: c.pool.Insecure,
		Server: "pool", PlainScheme: "stratum+tcp://", HungUp: errHungUp,
	}.Open(ctx, address)
}

func rootCause(err error) error { return dial.RootCause(err, errHungUp) }
