package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"io"
	"net/http"
	"strings"

	"github.com/lodeminer/lode/internal/status"
)

// requireToken admits only requests that bear the token, and none if it is empty.
func requireToken(token string, next http.Handler) http.HandlerFunc {
	// Comparing digests hides the token's length as well as its bytes.
	want := sha256.Sum256([]byte(token))
	return func(w http.ResponseWriter, r *http.Request) {
		scheme, offered, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(strings.TrimSpace(offered)))
		switch {
		case token == "":
			http.Error(w, "control is off: start lode with --api-token", http.StatusForbidden)
		case !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, `send the token as "Authorization: Bearer TOKEN"`, http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

// setPaused acts on the device in the path, or on all if there is none.
func setPaused(miner status.Miner, paused bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// To ignore "?device=cuda0" would stop a whole rig for one card.
		if r.URL.RawQuery != "" || r.ContentLength != 0 {
			http.Error(w, "this takes no query and no body; one device is /api/v1/devices/ID/pause or resume", http.StatusBadRequest)
			return
		}
		if err := miner.SetPaused(r.PathValue("device"), paused); err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	}
}
