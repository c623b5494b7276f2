package stratum

import (
	"regexp"
	"time"
)

// Zano's node takes a whole login for an address, and a worker's name only from the worker
// member. Miningcore takes the name only from the login, and bans for a login that it
// refuses. So a login is sent whole, and is split once the server has acted as the node does.

const (
	zanoAddressText = `(?:Zx|iZ|aZx|aiZX)[0-9A-Za-z]{90,}`
	// zanoDifficulty is a first difficulty, which the node allows after a user.
	zanoDifficulty = `(?:-[0-9]+)?`
	// zanoSilence is how long a login that the node cannot read waits for an answer.
	zanoSilence = time.Second
)

var (
	// progpowLogins are split from the start. The user "miner" stands for the address that the
	// node was given, which the node forgets when it refuses a login.
	progpowLogins = loginsOf(ethereumAddress + "|miner" + zanoDifficulty)
	zanoLogins    = loginsOf(zanoAddressText + zanoDifficulty)
	// unreadableToZano matches a login whose first dash starts no number. The node does not answer it.
	unreadableToZano = regexp.MustCompile(`^[^-]*-(\D|$)`)
)

func (p *progpowProxy) startHandshake() {
	if p.atZanoNode {
		p.logins = zanoLogins
	}
	p.ethProxy.startHandshake()
	if unreadableToZano.MatchString(p.pool.Login()) {
		p.after(zanoSilence, func() { p.retryLoginSplit() })
	}
}

// takeAddressRefusal reports whether a reply is the node's refusal of a whole login,
// which has now been sent again in two parts.
func (p *progpowProxy) takeAddressRefusal(reply *message) bool {
	if !reply.refusal().mentions("parse wallet address") || !p.retryLoginSplit() {
		return false
	}
	p.atZanoNode = true
	return true
}

// retryLoginSplit reports false unless a whole login of a Zano address and a worker was pending.
func (p *progpowProxy) retryLoginSplit() bool {
	if p.logins == zanoLogins || !p.isPending(ethLoginMethod) || !zanoLogins.MatchString(p.pool.Login()) {
		return false
	}
	p.cancelRequests(ethLoginMethod)
	p.logins = zanoLogins
	p.ethProxy.startHandshake()
	return true
}
