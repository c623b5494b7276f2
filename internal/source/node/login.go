package node

import (
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"strings"
)

// This file reads a node's login, and keeps it out of messages.

const (
	maxCookie  = 1 << 10
	maxExcerpt = 200 // bytes of a node's words that are passed on
)

// login reads any cookie afresh, since it changes whenever the node starts.
func (r *rpc) login() (user, password string, _ error) {
	if r.node.Cookie == "" {
		return r.node.User, r.node.Password, nil
	}
	file, err := os.Open(r.node.Cookie)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxCookie))
	login := strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF"))
	user, password, ok := strings.Cut(login, ":")
	if err == nil && (!ok || strings.ContainsAny(login, "\r\n")) {
		err = fmt.Errorf("%s does not hold USER:PASSWORD on one line", r.node.Cookie)
	}
	return user, password, err
}

// excerpt returns the start of a node's words.
func (r *rpc) excerpt(text []byte) string { return r.redacted(text, maxExcerpt) }

// redacted returns the start of a text, without the password where a server
// repeats it. A password of one or two letters is left, since hiding it would
// garble ordinary words.
func (r *rpc) redacted(text []byte, length int) string {
	start := string(text[:min(len(text), length+2*maxCookie)])
	if user, password, _ := r.login(); len(password) >= 3 {
		header := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
		start = strings.NewReplacer(password, "***", header, "***").Replace(start)
	}
	return strings.TrimSpace(start[:min(len(start), length)])
}
