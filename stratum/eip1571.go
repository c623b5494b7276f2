package stratum

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/lodeminer/lode/work"
)

// eip1571EpochLength is the length of the epochs that mining.set counts.
const eip1571EpochLength = 30000

// eip1571 speaks EthereumStratum/2.0.0, in which numbers are hex strings:
//
//	→ mining.hello {agent, host, port, proto}   ← {proto, encoding, timeout, …}
//	→ mining.subscribe                          ← session
//	→ mining.authorize [user, password]         ← token
//	← mining.set {epoch, target, extranonce}
//	← mining.notify [job, height, header, clean]
//	→ mining.submit [job, the nonce after the extranonce, token]
type eip1571 struct {
	ethashBase
	token  string
	height uint64      // the last job's height
	epoch  *work.Epoch // the epoch that the pool has set; if nil, the height decides
}

func newEIP1571(s *session) protocol {
	s.highestID = math.MaxUint16
	return &eip1571{ethashBase: newEthashBase(s)}
}

func (e *eip1571) methods() map[string]method {
	return map[string]method{
		"mining.set":       e.set,
		"mining.notify":    e.notify,
		"mining.reconnect": e.reconnect,
		"mining.bye":       func(*fields) error { e.fail(errors.New("the pool said goodbye")); return nil },
	}
}

func (e *eip1571) startHandshake() {
	port, _ := strconv.Atoi(e.pool.port)
	hello := map[string]string{"agent": e.options.Agent, "host": e.pool.host, "port": fmt.Sprintf("%x", port), "proto": string(work.EIP1571)}
	e.sendRequest(request{Method: "mining.hello", Params: encode(hello)}, e.helloAnswered)
}

func (e *eip1571) helloAnswered(reply *message) {
	var pool struct{ Proto, Encoding, Timeout json.RawMessage }
	if json.Unmarshal(reply.Result, &pool) != nil || !strings.EqualFold(scalar(pool.Proto), string(work.EIP1571)) || reply.refused() {
		e.failHandshake(reply, errors.New("not with this protocol's name"))
		return
	}
	if encoding := scalar(pool.Encoding); encoding != "" && !strings.EqualFold(encoding, "plain") {
		e.fail(fmt.Errorf("%w: it wants the encoding %.20q, which lode lacks", errWrongDialect, encoding))
		return
	}
	e.finishHandshake()
	timeout := new(fields).from(pool.Timeout)
	if seconds := timeout.hexNumber("timeout"); timeout.err == nil && seconds > 0 && seconds <= math.MaxUint32 {
		e.every(time.Duration(seconds)*time.Second/2, func() { e.sendOptional(request{Method: "mining.noop"}) })
	}
	e.sendRequest(request{Method: "mining.subscribe"}, func(reply *message) {
		if e.checkLogin(reply) {
			e.authorize("", e.authorized)
		}
	})
}

// filterReply marks a 2xx code as what the specification makes it: a success.
func (e *eip1571) filterReply(reply *message) bool {
	reply.remarkOnly = reply.refusal().code/100 == 2
	return false
}

// authorized takes the worker's token. If the pool gives none, the login stands in.
func (e *eip1571) authorized(reply *message) {
	if isEmpty(reply.Result) || string(reply.Result) == "true" || reply.status() != "" {
		e.token = e.pool.Login()
	} else if e.token = scalar(reply.Result); len(e.token) > maxID {
		e.fail(fmt.Errorf("the pool's token for the worker is longer than %d bytes", maxID))
	}
}

func (e *eip1571) set(params *fields) error {
	var given struct{ Epoch, Target, Extranonce json.RawMessage }
	if json.Unmarshal(params.next("settings"), &given) != nil {
		return errors.New("it has no settings")
	}
	target, extranonce, epoch := e.next, e.extranonce, e.epoch
	if !isEmpty(given.Target) {
		target = e.explicitTarget(params.from(given.Target).boundary())
	}
	if !isNull(given.Extranonce) { // an empty extranonce cancels the last
		extranonce = readExtranonce(params.from(given.Extranonce))
	}
	if !isEmpty(given.Epoch) && e.definesEpochs() {
		stated, err := e.epochNumbered(params.from(given.Epoch).hexNumber("epoch"))
		if err != nil {
			e.epoch = nil // the last epoch is no longer right either
			return err
		}
		epoch = &stated
	}
	if params.err == nil {
		e.extranonce, e.epoch = extranonce, epoch
		e.setNext(target)
	}
	return params.err
}

// definesEpochs reports whether the dialect's epochs are the algorithm's. If they
// are not, pools disagree on what the number means, so the height decides.
func (e *eip1571) definesEpochs() bool {
	second, _ := e.options.Rules.Epochs.Start(1)
	return second == eip1571EpochLength
}

func (e *eip1571) epochNumbered(number uint64) (work.Epoch, error) {
	height, err := e.options.Rules.Epochs.Start(int(min(number, math.MaxInt32)))
	if err != nil {
		return work.Epoch{}, err
	}
	return e.options.Rules.Epochs.At(height)
}

func (e *eip1571) notify(params *fields) (err error) {
	job := headerJob{id: params.jobID(), height: params.hexNumber("height"), header: params.hash("header"), target: e.next}
	job.clean = params.clean(job.height != e.height)
	if job.epoch, err = e.options.Rules.Epochs.At(job.height); err != nil {
		return err
	}
	if params.err != nil {
		return e.refuseJob(params.err)
	}
	if e.epoch != nil {
		job.epoch = *e.epoch
	}
	e.height = job.height
	e.issueHeader(job)
	return nil
}

func (e *eip1571) reconnect(params *fields) error {
	var to struct{ Host, Port json.RawMessage }
	if params.more() && json.Unmarshal(params.next("address"), &to) != nil {
		return errors.New("it has no address")
	}
	var port uint64
	if !isEmpty(to.Port) {
		port = params.from(to.Port).hexNumber("port")
	}
	if params.err == nil {
		e.redirect(scalar(to.Host), strconv.FormatUint(port, 10), 0)
	}
	return params.err
}

func (e *eip1571) submitRequest(share work.Share) request {
	return callWith("mining.submit", e.jobIDParam(share), quoted(nonceSuffix(share), e.token))
}

// readShareReply reads the codes as HTTP's are read: 2xx is a yes with a remark,
// 3xx needs a new login, 4xx is the share's fault and 5xx the pool's.
func (e *eip1571) readShareReply(_ work.Share, reply *message) Outcome {
	class := reply.refusal().code / 100
	if class == 3 || class == 5 {
		e.fail(fmt.Errorf("the pool cannot take shares: %q", e.reason(reply)))
	}
	if class == 2 || !reply.refused() && scalar(reply.Result) != "0" {
		return Accepted
	}
	return reply.outcome()
}

func (e *eip1571) hashrateRequest(rate uint64) request {
	return call("mining.hashrate", fmt.Sprintf("%x", rate), e.token)
}
