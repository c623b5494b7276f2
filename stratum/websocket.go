package stratum

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/gorilla/websocket"
)

var errTextRefused = errors.New("the WebSocket bridge refuses these frames")

// A wsStream joins frames of either kind into a stream. A frame may hold half a
// message or several, since bridges forward whatever TCP gave them.
type wsStream struct {
	*websocket.Conn
	kind      int
	noNewline bool
	unread    bytes.Reader
}

func (c *Client) openWebSocket(ctx context.Context, socket net.Conn) (io.ReadWriteCloser, error) {
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	// The socket is already inside any proxy and TLS, so to the library it is ws://.
	dialer := websocket.Dialer{NetDial: func(_, _ string) (net.Conn, error) { return socket, nil }}
	ws, response, err := dialer.DialContext(ctx, "ws://"+c.webAddress(), nil) //nolint:bodyclose // the library says not to
	if err != nil {
		socket.Close()
		if response != nil {
			return nil, fmt.Errorf("the server answered HTTP %d instead of opening a WebSocket; check the URL's path", response.StatusCode)
		}
		return nil, fmt.Errorf("the WebSocket handshake failed (%.200q); if this is a Stratum port use stratum+tcp://, "+
			"and if it has TLS, wss://", rootCause(err).Error())
	}
	ws.SetReadLimit(maxMessage)
	stream := &wsStream{Conn: ws, kind: websocket.TextMessage, noNewline: c.pool.NoNewline}
	if c.pool.BinaryFrames {
		stream.kind = websocket.BinaryMessage
	}
	return stream, nil
}

func (w *wsStream) Read(p []byte) (int, error) {
	for w.unread.Len() == 0 {
		_, frame, err := w.ReadMessage() // also answers pings
		_, closed := errors.AsType[*websocket.CloseError](err)
		switch {
		case websocket.IsCloseError(err, websocket.CloseUnsupportedData):
			return 0, errTextRefused
		case errors.Is(err, websocket.ErrReadLimit):
			return 0, errTooLong
		case closed:
			return 0, io.EOF
		case err != nil:
			return 0, err
		}
		w.unread.Reset(ownLine(frame))
	}
	return w.unread.Read(p)
}

func (w *wsStream) Write(line []byte) (int, error) {
	frame := line
	if w.noNewline {
		frame = bytes.TrimSuffix(line, []byte("\n"))
	}
	return len(line), w.WriteMessage(w.kind, frame)
}
