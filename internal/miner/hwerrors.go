package miner

import "sync"

// A false result adds falseWeight to a device's score, and a true one takes 1
// off. So three in a row fail a device, and so does a steady one in twenty, but
// a rare one does not.
const (
	falseWeight   = 20
	maxErrorScore = 2 * falseWeight
)

// hardwareErrors weighs a device's false results against its true ones.
type hardwareErrors struct {
	mu    sync.Mutex
	score int
}

func (e *hardwareErrors) countTrue() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.score = max(e.score-1, 0)
}

// countFalse reports whether there have now been too many.
func (e *hardwareErrors) countFalse() (tooMany bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.score += falseWeight
	return e.score > maxErrorScore
}
