package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestReloadSendsForce(t *testing.T) {
	miner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"changed": [%q]}`, r.RequestURI)
	}))
	defer miner.Close()
	lode("reload --listen "+miner.URL).want(t, exitDone, "/api/v1/reload\n")
	lode("reload --force --listen "+miner.URL).want(t, exitDone, "/api/v1/reload?force=true\n")
}
