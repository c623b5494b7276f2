package harness

import (
	"encoding/json"
	"fmt"
	"strings"
)

// JSONLog is the flag that lets a test read the records of lode's log.
const JSONLog = "--log-format=json"

// A Record is a line of the JSON log, by key. Its numbers are float64s.
type Record map[string]any

// Records returns the records so far that have a message. The process needs [JSONLog].
func (p *Process) Records(message string) (records []Record) {
	for line := range strings.Lines(p.Output()) {
		var record Record
		if json.Unmarshal([]byte(line), &record) == nil && record["msg"] == message {
			records = append(records, record)
		}
	}
	return records
}

// AwaitRecord waits for the nth record that has a message, counting from 1.
func (p *Process) AwaitRecord(message string, nth int) Record {
	p.t.Helper()
	p.Until(fmt.Sprintf("record %d with the message %q", nth, message), func() bool { return len(p.Records(message)) >= nth })
	return p.Records(message)[nth-1]
}
