package stratum

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// An httpStream posts each message that is written to it, and offers the
// answers to be read. It posts one at a time, so that jobs keep their order.
type httpStream struct {
	*io.PipeReader
	answers *io.PipeWriter

	urls      []string // the URL in use, then the URLs to try if the server does not know that URL
	agent     string
	pool      Pool
	transport *http.Transport
	first     chan net.Conn // the socket that proved the pool reachable, until it is used
	ctx       context.Context
	stop      context.CancelFunc
}

// webAddress returns the URL without its scheme, and without the port that the
// scheme implies: servers compare the Host header with their own name.
func (c *Client) webAddress() string {
	return strings.TrimSuffix(c.address, ":"+c.pool.scheme.defaultPort()) + c.pool.path
}

// getworkURLs puts the login where pools look for it, if the URL has no path.
// A node has nothing there, and is then asked at its root.
func (c *Client) getworkURLs() []string {
	// The sockets are already inside any proxy and TLS, so to the library it is http://.
	given := "http://" + c.webAddress()
	if c.pool.User == "" || strings.Trim(c.pool.path, "/") != "" {
		return []string{given}
	}
	path := url.URL{Path: ethereumLogins.ReplaceAllString(c.pool.User, "$1/$2")}
	return []string{strings.TrimRight(given, "/") + "/" + path.EscapedPath(), given}
}

func (c *Client) openHTTP(socket net.Conn) io.ReadWriteCloser {
	h := &httpStream{urls: c.getworkURLs(), agent: c.options.Agent, pool: c.pool, first: make(chan net.Conn, 1)}
	h.PipeReader, h.answers = io.Pipe()
	h.ctx, h.stop = context.WithCancel(context.Background())
	h.first <- socket
	address := c.address
	h.transport = &http.Transport{
		MaxResponseHeaderBytes: maxMessage,
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			select {
			case socket := <-h.first:
				return socket, nil
			default:
				return c.dial(h.ctx, address)
			}
		},
	}
	return h
}

func (h *httpStream) Write(line []byte) (int, error) {
	answer, err := h.post(bytes.TrimSpace(line))
	if err != nil {
		h.answers.CloseWithError(err)
		return 0, err
	}
	_, err = h.answers.Write(append(ownLine(answer), '\n'))
	return len(line), err
}

func (h *httpStream) post(body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(h.ctx, http.MethodPost, h.urls[0], bytes.NewReader(body))
	if err != nil {
		return nil, rootCause(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", h.agent)
	if !bytes.Contains(body, []byte(`"eth_submitWork"`)) {
		// This is not sent. It lets the library post again if the server has closed
		// an idle socket, as it will have after a suspend. A share goes only once.
		request.Header["Idempotency-Key"] = nil
	}
	if h.pool.User != "" {
		request.SetBasicAuth(h.pool.User, h.pool.Password) // for a node behind a web server
	}
	response, err := h.transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("the HTTP request failed (%.200q); if this is a Stratum port, use stratum+tcp://", rootCause(err).Error())
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxMessage))
	switch {
	case len(answer) == maxMessage:
		return nil, errTooLong
	case response.StatusCode/100 == 4 && len(h.urls) > 1:
		h.urls = h.urls[1:]
		return h.post(body)
	case response.StatusCode == http.StatusOK:
		h.urls = h.urls[:1]
	case bytes.Contains(answer, []byte(`"id"`)): // a refusal, in JSON-RPC
	case response.StatusCode/100 == 5:
		return nil, fmt.Errorf("the server answered HTTP %d", response.StatusCode)
	default:
		return nil, fmt.Errorf("the server answered HTTP %d; a pool's getwork URL usually ends in /WALLET/WORKER", response.StatusCode)
	}
	return answer, err
}

func (h *httpStream) Close() error {
	h.stop()
	h.transport.CloseIdleConnections()
	select {
	case unused := <-h.first:
		unused.Close()
	default:
	}
	return h.PipeReader.Close()
}
