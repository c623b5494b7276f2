package connlimit

import "math"

// maxDescriptors is no limit: Windows allows a process millions of handles.
func maxDescriptors() int { return math.MaxInt32 }
