package localpool

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/gorilla/websocket"
)

// serveHTTP serves one connection that speaks HTTP, to its end.
func (p *Pool) serveHTTP(ctx context.Context, conn net.Conn) {
	listener := &oneConnListener{conn: conn, addr: conn.LocalAddr(), closed: make(chan struct{})}
	server := http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			polled, canPoll := p.config.polledService()
			switch {
			case websocket.IsWebSocketUpgrade(r):
				p.serveWebSocket(ctx, w, r)
				listener.Close()
			case r.Method == http.MethodPost && canPoll:
				p.serveGetwork(ctx, w, r, polled)
			default:
				http.Error(w, "This is a mining pool. Try: lode -a "+p.config.Spec.Name+" -o stratum+tcp://"+r.Host, http.StatusBadRequest)
			}
		}),
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				listener.Close()
			}
		},
		ReadTimeout:    loginTimeout,
		WriteTimeout:   writeTimeout,
		MaxHeaderBytes: maxMessage,
	}
	_ = server.Serve(listener) // it always ends with the closed listener's error
}

// A oneConnListener gives an [http.Server] one connection, then waits to be closed.
type oneConnListener struct {
	conn   net.Conn
	addr   net.Addr
	closed chan struct{}
	once   sync.Once
}

func (l *oneConnListener) Accept() (conn net.Conn, _ error) {
	if conn, l.conn = l.conn, nil; conn != nil {
		return conn, nil
	}
	<-l.closed
	return nil, net.ErrClosed
}

func (l *oneConnListener) Addr() net.Addr { return l.addr }

func (l *oneConnListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (p *Pool) serveWebSocket(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return // the client has been told
	}
	conn.SetReadLimit(maxMessage)
	p.serveStream(ctx, &webSocketStream{Conn: conn})
}

// A webSocketStream sends each line as a text frame. It takes text and binary
// frames of whole lines, with or without the last line feed.
type webSocketStream struct {
	*websocket.Conn
	unread bytes.Reader
}

func (s *webSocketStream) Read(p []byte) (int, error) {
	if s.unread.Len() == 0 {
		_, frame, err := s.ReadMessage()
		if websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseAbnormalClosure) {
			return 0, io.EOF
		} else if err != nil {
			return 0, err
		}
		s.unread.Reset(append(frame, '\n'))
	}
	return s.unread.Read(p)
}

func (s *webSocketStream) Write(line []byte) (int, error) {
	return len(line), s.WriteMessage(websocket.TextMessage, line)
}
