package control

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAMinerThatStopsIsToldFromNone(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	client := Client{Address: server.Listener.Addr().String()}
	if _, err := client.Reload(t.Context()); err == nil || !strings.Contains(err.Error(), "gave no reply") {
		t.Errorf("with the connection cut: %v", err)
	}
	server.Close()
	if _, err := client.Reload(t.Context()); err == nil || !strings.Contains(err.Error(), "no lode answers") {
		t.Errorf("with nothing listening: %v", err)
	}
}
