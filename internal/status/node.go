package status

// A Node is what is known of a [Pool] that is a coin's own node. Its shares are
// whole blocks, and its difficulty is the network's.
type Node struct {
	Height int64  // of the block being mined; 0 before the first template
	Script string // the payout script in hex; empty until it is certain
	Folder string // where found blocks are saved
	// Expected is the mean time to a block at the rig's present rate, or 0 at
	// none. It is in seconds, since a Duration holds only centuries.
	Expected float64

	Found    uint64 // one for each parent
	Accepted uint64 // seen on the main chain
	Refused  uint64 // invalid, by the node's word
	Orphaned uint64 // beaten to their height, at once or after they were accepted
	Unsent   int    // still waiting for the node's answer
}
