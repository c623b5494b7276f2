package legacyapi

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"

	"github.com/lodeminer/lode/internal/status"
)

const ccminerAPI = "1.9"

// ccminerCommands give records of the form "KEY=value;KEY=value|".
var ccminerCommands = map[string]func(status.Snapshot) string{
	"summary": ccminerSummary,
	"threads": ccminerThreads,
	"pool":    ccminerPool,
}

// readWord reads letters, and waits for more only while they could yet become
// a command.
func readWord(request *bufio.Reader) string {
	word := ""
	for request.Buffered() > 0 || unfinished(word) {
		r, _, err := request.ReadRune()
		if err != nil || !unicode.IsLetter(r) {
			break
		}
		word += string(unicode.ToLower(r))
	}
	return word
}

func unfinished(word string) bool {
	for command := range ccminerCommands {
		if word != command && strings.HasPrefix(command, word) {
			return true
		}
	}
	return false
}

func ccminerReply(word string, s status.Snapshot) []byte {
	reply := "ERROR=lode answers summary, threads and pool|"
	if command, ok := ccminerCommands[word]; ok {
		reply = command(s)
	}
	return append([]byte(reply), 0)
}

func ccminerSummary(s status.Snapshot) string {
	total := s.Total()
	accepted := total.Shares[status.Accepted]
	return fmt.Sprintf("NAME=lode;VER=%s;API=%s;ALGO=%s;GPUS=%d;KHS=%.2f;SOLV=0;ACC=%d;REJ=%d;ACCMN=%.3f;"+
		"DIFF=%.6f;NETKHS=0;POOLS=%d;WAIT=0;UPTIME=%.0f;TS=%d|",
		plain(s.Version), ccminerAPI, s.Algorithm, len(s.Devices), total.Hashrate/1e3,
		accepted, total.Shares[status.Rejected], per(float64(accepted), s.Uptime().Minutes()),
		s.CurrentPool().Difficulty, len(s.Pools), s.Uptime().Seconds(), s.Taken.Unix())
}

func ccminerThreads(s status.Snapshot) string {
	var records strings.Builder
	for i, device := range s.Devices {
		sensors, shares := device.Sensors, s.WorkOf(device.ID).Shares
		bus, ok := device.Bus()
		if !ok {
			bus = -1
		}
		celsius := "0" // HiveOS takes "0.0" for a dead card, and drops its rate
		if sensors.Celsius != nil {
			celsius = fmt.Sprintf("%.1f", *sensors.Celsius)
		}
		milliwatts := reading(sensors.Watts, 1e3)
		core, memory := reading(sensors.CoreHertz, 1e-6), reading(sensors.MemoryHertz, 1e-6)
		fmt.Fprintf(&records, "GPU=%d;BUS=%d;CARD=%s;TEMP=%s;POWER=%d;FAN=%d;RPM=0;FREQ=%d;MEMFREQ=%d;GPUF=%d;MEMF=%d;"+
			"KHS=%.2f;KHW=%.5f;PLIM=0;ACC=%d;REJ=%d;HWF=%d;I=0;THR=0|",
			i, bus, plain(device.Model), celsius, milliwatts, reading(sensors.Fan, 100), core, memory, core, memory,
			device.Hashrate/1e3, per(device.Hashrate, float64(milliwatts)),
			shares[status.Accepted], shares[status.Rejected], shares[status.Invalid])
	}
	return records.String()
}

func ccminerPool(s status.Snapshot) string {
	pool := s.CurrentPool()
	sinceShare := 0.0
	if !pool.LastShare.IsZero() {
		sinceShare = s.Taken.Sub(pool.LastShare).Seconds()
	}
	return fmt.Sprintf("POOL=%s;ALGO=%s;URL=%s;USER=%s;SOLV=0;ACC=%d;REJ=%d;STALE=%d;H=0;JOB=%s;DIFF=%.6f;BEST=%.6f;"+
		"N2SZ=0;N2=;PING=%d;DISCO=%d;WAIT=0;UPTIME=%.0f;LAST=%.0f|",
		plain(hostPort(pool)), s.Algorithm, plain(pool.URL), plain(pool.User),
		pool.Shares[status.Accepted], pool.Shares[status.Rejected], pool.Shares[status.Stale],
		plain(pool.JobID), pool.Difficulty, s.BestShare,
		pool.ShareLatency.Mean().Milliseconds(), pool.Reconnects, s.Uptime().Seconds(), sinceShare)
}

// plain keeps outside text from ending its field, as the format has no escapes.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(";|=", r) || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, text)
}
