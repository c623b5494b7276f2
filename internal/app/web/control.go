package web

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// ReloadTimeout is the longest that a reload may take to be answered.
const ReloadTimeout = 3 * time.Minute

// Control is what a client with the token may do. With the zero value it is off.
type Control struct {
	// Token returns the present token, or "" while control is off.
	Token func() string
	// Reload with force keeps the new settings even if they give no job.
	Reload func(ctx context.Context, force bool) (Reloaded, error)
	// AllowedHosts returns the host names that the operator has added.
	AllowedHosts func() []string
	// Listen is the address as the operator wrote it. A name in it is allowed too.
	Listen string
}

// Reloaded is the reply to a reload. Its lists have keys of the config file.
type Reloaded struct {
	Changed      []string `json:"changed"`
	NeedsRestart []string `json:"needs_restart"`
}

// admit passes on only requests that bear the token, and none if it is empty.
func (c Control) admit(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var token string
		if c.Token != nil {
			token = c.Token()
		}
		scheme, offered, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		// Comparing digests hides the token's length as well as its bytes.
		want, got := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(strings.TrimSpace(offered)))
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

func (c Control) reload(w http.ResponseWriter, r *http.Request) {
	// To ignore settings that came with the request would seem to have taken them.
	force := r.URL.RawQuery == "force=true"
	if r.URL.RawQuery != "" && !force || r.ContentLength != 0 {
		http.Error(w, "this takes no body and no query but force=true; the settings come from the config file", http.StatusBadRequest)
		return
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(ReloadTimeout))
	reloaded, err := c.Reload(r.Context(), force)
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	serveJSON(func() Reloaded {
		return Reloaded{append([]string{}, reloaded.Changed...), append([]string{}, reloaded.NeedsRestart...)}
	})(w, r)
}

// setPaused acts on the device in the path, or on all if there is none.
func setPaused(rig status.Rig, paused bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// To ignore "?device=cuda0" would stop a whole rig for one card.
		if r.URL.RawQuery != "" || r.ContentLength != 0 {
			http.Error(w, "this takes no query and no body; one device is /api/v1/devices/ID/pause or resume", http.StatusBadRequest)
			return
		}
		if err := rig.SetPaused(r.PathValue("device"), paused); err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	}
}
