package stratum

import (
	"fmt"
	"strconv"

	"github.com/lodeminer/lode/work"
)

// nonceDigits is the length of a nonce in hex. A pool may fix all but one digit.
const nonceDigits = 16

// headerBase is what the dialects of the family [work.Headers] have in common.
type headerBase struct {
	*session
	extranonce work.NoncePrefix // for the next job
}

// A headerJob is a job as these dialects state it.
type headerJob struct {
	id       jobID
	header   [32]byte
	height   uint64
	epoch    work.Epoch
	poolSeed *work.Seed // as in [work.Job]
	target   shareTarget
	bits     blockBits
	clean    bool
}

// findEpoch gives a job that was read from params the epoch of its height. It refuses
// the job if params had a fault or the height is too great.
func (h *headerBase) findEpoch(params *fields, job *headerJob) error {
	err := params.err
	if err == nil {
		job.epoch, err = h.options.Rules.Epochs.At(job.height)
	}
	if err != nil {
		return h.refuseJob(err)
	}
	return nil
}

// issueInBlock issues a job that has been checked. A new block ends the earlier jobs,
// whatever the flag says.
func (h *headerBase) issueInBlock(job headerJob) {
	last := h.latestJob()
	job.clean = job.clean || last == nil || last.Height != job.height
	h.issueHeader(job)
}

// issueHeader issues a job that has been checked.
func (h *headerBase) issueHeader(job headerJob) {
	h.next, h.bits = job.target, job.bits
	h.issue(job.id, h.toJob(job))
}

func (h *headerBase) toJob(job headerJob) work.Job {
	space := &work.Header{Message: h.options.Rules.Message(job.header[:], job.height), Prefix: h.extranonce}
	return work.Job{Height: job.height, Epoch: job.epoch, PoolSeed: job.poolSeed, Space: space, Clean: job.clean}
}

// headerOf returns a job's header hash, with which its message starts.
func headerOf(job *work.Job) [32]byte { return [32]byte(job.Space.(*work.Header).Message) }

// repeats reports whether a job says nothing that the last job did not.
func (h *headerBase) repeats(job headerJob) bool {
	last := h.latestJob()
	return last != nil && last.ID == job.id.text && last.Height == job.height && last.Target == job.target.target &&
		headerOf(last) == job.header && last.Space.(*work.Header).Prefix == h.extranonce
}

func (h *headerBase) setExtranonce(params *fields) error {
	if extranonce := readExtranonce(params); params.err == nil {
		h.extranonce = extranonce
	}
	return params.err
}

// readExtranonce counts digits rather than bytes, since their number may be odd.
func readExtranonce(params *fields) work.NoncePrefix {
	digits := params.digits("extranonce")
	params.require(len(digits) < nonceDigits, "extranonce", "as long as a nonce")
	if params.err != nil {
		return work.NoncePrefix{}
	}
	prefix, _ := strconv.ParseUint("0"+digits, 16, 64)
	bits := 4 * len(digits)
	return work.NoncePrefix{Value: prefix << (64 - bits), Bits: bits}
}

// nonceSuffix returns the digits of a share's nonce that the pool left open.
func nonceSuffix(share work.Share) string {
	return fmt.Sprintf("%016x", share.Nonce)[share.Template.Space.(*work.Header).Prefix.Bits/4:]
}

// nonceAndHeader returns a share's whole nonce and its header, each after 0x.
func nonceAndHeader(share work.Share) []string {
	return []string{fmt.Sprintf("0x%016x", share.Nonce), fmt.Sprintf("%#x", headerOf(share.Template.Job))}
}
