package status

// String returns the name by which the API and the metrics show an impact.
func (i Impact) String() string {
	return [...]string{Harmless: "harmless", Reduces: "reduces", Stops: "stops"}[i]
}
