package localpool

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lodeminer/lode/kernels/sha256d"
)

// trusting returns TLS settings that accept a certificate, and no other.
func trusting(t *testing.T, certificate tls.Certificate) *tls.Config {
	leaf, err := x509.ParseCertificate(certificate.Certificate[0])
	check(t, err)
	config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "localhost"}
	config.RootCAs.AddCert(leaf)
	return config
}

// A framer writes each line as one WebSocket frame.
type framer struct {
	webSocketStream
	kind int
	trim string
}

func (f *framer) Write(line []byte) (int, error) {
	return len(line), f.WriteMessage(f.kind, bytes.TrimSuffix(line, []byte(f.trim)))
}

func TestOnePortServesEveryTransport(t *testing.T) {
	p := start(t, Config{Spec: sha256d.SHA256d, Difficulty: easy})
	ws := func(scheme string, kind int, trim string) io.ReadWriter {
		dialer := websocket.Dialer{TLSClientConfig: trusting(t, p.certificate)}
		conn, response, err := dialer.Dial(scheme+"://"+p.Addr()+"/any/path?pool=1", nil)
		check(t, err)
		response.Body.Close()
		t.Cleanup(func() { conn.Close() })
		return &framer{webSocketStream{Conn: conn}, kind, trim}
	}
	for name, conn := range map[string]io.ReadWriter{
		"tcp":       dial(t, p),
		"tls":       tls.Client(dial(t, p), trusting(t, p.certificate)),
		"ws":        ws("ws", websocket.TextMessage, ""),
		"ws binary": ws("ws", websocket.BinaryMessage, ""),
		"ws no LF":  ws("ws", websocket.TextMessage, "\n"),
		"wss":       ws("wss", websocket.TextMessage, ""),
	} {
		t.Run(name, func(t *testing.T) {
			m := loginForBlocks(t, conn, sha256d.SHA256d, name, "x")
			m.mine(m.readJob())
		})
	}
}

func TestGivenCertificateIsServed(t *testing.T) {
	given, err := loadCertificate("", "")
	check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(given.PrivateKey)
	check(t, err)
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	p := start(t, Config{Spec: sha256d.SHA256d, CertFile: write("CERTIFICATE", given.Certificate[0]), KeyFile: write("PRIVATE KEY", key)})

	conn := tls.Client(dial(t, p), trusting(t, given))
	check(t, conn.Handshake())
	if want := fmt.Sprintf("%x", sha256.Sum256(conn.ConnectionState().PeerCertificates[0].Raw)); p.Fingerprint() != want {
		t.Errorf("the fingerprint is %s, want %s", p.Fingerprint(), want)
	}
}

func TestBrowserIsToldWhatThePortIs(t *testing.T) {
	response, err := http.Get("http://" + start(t, Config{Spec: sha256d.SHA256d}).Addr())
	check(t, err)
	defer response.Body.Close()
	if page, _ := io.ReadAll(response.Body); !bytes.Contains(page, []byte("lode -a sha256d -o stratum+tcp://")) {
		t.Errorf("the page is %q", page)
	}
}

func TestHarmlessLinesAreIgnored(t *testing.T) {
	conn := dial(t, start(t, Config{Spec: sha256d.SHA256d, Difficulty: easy}))
	fmt.Fprint(conn, "\r\n \n", `{"id":9,"result":"a reply"}`, "\r\n")
	m := loginForBlocks(t, conn, sha256d.SHA256d, "rig", "x")
	m.mine(m.readJob())
}

func TestBadInputEndsItsConnection(t *testing.T) {
	p := start(t, Config{Spec: sha256d.SHA256d})
	for name, input := range map[string]string{
		"garbage":    "\x00\xff\x1b[2J\n",
		"cut off":    `{"id":1,"method":"mining.subs` + "\n",
		"wrong type": `{"id":1,"method":7}` + "\n",
		"nested":     `{"params":` + strings.Repeat("[", 12_000) + "\n",
		"endless":    `{"method":"` + strings.Repeat("a", maxMessage),
		"bad TLS":    "\x16 is not a handshake",
		"bad HTTP":   "GET\r\n\r\n",
	} {
		conn := dial(t, p)
		fmt.Fprint(conn, input)
		if _, err := io.ReadAll(conn); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("%s: the pool did not hang up", name)
		}
	}
}

func TestStuckClientsHoldUpNobody(t *testing.T) {
	p := start(t, Config{Spec: sha256d.SHA256d, Difficulty: easy})
	dial(t, p) // and says nothing

	// This one never reads, and asks until the buffers both ways are full.
	deaf := dial(t, p)
	loginForBlocks(t, deaf, sha256d.SHA256d, "deaf", "x")
	call := `{"method":"mining.ping","id":"` + strings.Repeat("a", maxMessage/2) + "\"}\n"
	for err := error(nil); err == nil; _, err = io.WriteString(deaf, call) {
		check(t, deaf.SetWriteDeadline(time.Now().Add(300*time.Millisecond)))
	}

	m := loginForBlocks(t, dial(t, p), sha256d.SHA256d, "rig", "x")
	for range 10 {
		m.mine(m.readJob())
		p.chain.nextTemplate()
	}
}
